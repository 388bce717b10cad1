/* TCP links, against listeners on loopback. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link_check.h"
#include "support/broker.h"

struct server {
    int fd; /* -1 if the machine lacks that kind of address */
    char address[64];
};

/* Takes a free port, which refuses connections until it is listened on. */
static struct server reserve(const char *host)
{
    uint16_t port = 0;
    struct server server = {.fd = loopback_socket(host, SOCK_STREAM, &port)};
    snprintf(server.address, sizeof server.address, "[%s]:%u", host, port);
    return server;
}

static struct wl_link_config tcp_config(const char *address)
{
    return (struct wl_link_config){.kind = WL_LINK_TCP, .address = address};
}

static void talk_to(const char *host)
{
    const struct server server = reserve(host);
    if (server.fd < 0)
        skip();
    require(listen(server.fd, 1) == 0);
    struct wl_link *link = open_link(tcp_config(server.address));
    const int peer = accept(server.fd, NULL, NULL);
    int no_delay = 0;
    socklen_t size = sizeof no_delay;
    getsockopt(link->fd, IPPROTO_TCP, TCP_NODELAY, &no_delay, &size);
    assert_int_not_equal(no_delay, 0);
    assert_idle(link);
    assert_transparent(link, peer);

    struct wl_error err;
    assert_int_equal(wl_link_set_baud(link, 9600, &err), WL_ERR_LINK);
    close(peer);
    wl_link_close(link);
    close(server.fd);
}

TEST(ipv4)
{
    talk_to("127.0.0.1");
}

TEST(ipv6)
{
    talk_to("::1");
}

TEST(a_closed_connection_is_down_after_its_last_bytes_and_can_be_reopened)
{
    const struct server server = reserve("127.0.0.1");
    require(listen(server.fd, 1) == 0);
    struct wl_link *link = open_link(tcp_config(server.address));
    int peer = accept(server.fd, NULL, NULL);
    require(write(peer, "bye", 3) == 3);
    close(peer);
    assert_string_equal(read_to_end(link), "bye");
    assert_contains(link->down_reason, "closed the connection");

    /* Writing on must fail, and not raise SIGPIPE. */
    while (wl_link_write(link, (const uint8_t *)"x", 1) != WL_LINK_DOWN)
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);

    reopen_link(link);
    peer = accept(server.fd, NULL, NULL);
    assert_transparent(link, peer);
    close(peer);
    shutdown(server.fd, SHUT_RDWR);
    reopen_fails(link, "Connection refused");
    wl_link_close(link);
    close(server.fd);
}

/* The peer has Nagle's algorithm on, so its second write waits for the first to be acknowledged.
 * Linux stops delaying that after about 40 ms, and delays it only in a steady exchange. */
TEST(a_delay_from_the_servers_nagle_is_not_hidden)
{
    const struct server server = reserve("127.0.0.1");
    require(listen(server.fd, 1) == 0);
    struct wl_link *link = open_link(tcp_config(server.address));
    const int peer = accept(server.fd, NULL, NULL);
    int delayed = 0;
    for (int keys = 0; keys < 200 && delayed < 5; keys++) {
        char key = 0;
        send_text(link, "k");
        require(read(peer, &key, 1) == 1);
        const int64_t start_ns = wl_now_ns();
        require(write(peer, "a", 1) == 1 && write(peer, "b", 1) == 1);
        read_until(link, "ab");
        delayed += wl_now_ns() - start_ns >= 20 * WL_MS;
    }
    assert_int_equal(delayed, 5);
    close(peer);
    wl_link_close(link);
    close(server.fd);
}

TEST(a_server_that_does_not_answer_is_given_up_on)
{
    /* With its queue full, a listener ignores further connections. */
    const struct server server = reserve("127.0.0.1");
    require(listen(server.fd, 0) == 0);
    struct wl_link *link = open_link(tcp_config(server.address));
    reopen_fails(link, "timed out");
    wl_link_close(link);
    close(server.fd);
}

/* Greets each client from a child process, and then hangs up or stays. */
static pid_t greet(const struct server *server, const char *words, bool hang_up)
{
    require(listen(server->fd, 8) == 0);
    const pid_t child = fork();
    if (child != 0)
        return child;
    alarm(120);
    for (int peer; (peer = accept(server->fd, NULL, NULL)) >= 0;) {
        send(peer, words, strlen(words), MSG_NOSIGNAL);
        if (hang_up)
            close(peer);
    }
    _exit(0);
}

/* Opening listens only briefly, so on a busy machine the greeting may take more than one try. */
static void assert_greeting_gives(const char *words, bool hang_up, const char *part)
{
    const struct server server = reserve("127.0.0.1");
    const struct wl_link_config config = tcp_config(server.address);
    const pid_t child = greet(&server, words, hang_up);
    require(child > 0);
    struct wl_error said = {""};
    for (int tries = 0; said.text[0] == '\0' && tries < 100; tries++) {
        struct wl_link *link = NULL;
        if (wl_link_open(&config, &link, &said) == WL_OK)
            wl_error_set(&said, "%s", link->info.warning);
        assert_true(link != NULL || hang_up);
        wl_link_close(link);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close(server.fd);
    assert_contains(said.text, part);
}

TEST(a_server_that_turns_us_away_is_quoted)
{
    assert_greeting_gives("Port \033[1min use\r\n", true, "at once, saying: Port ?[1min use;");
}

TEST(telnet_is_a_warning)
{
    assert_greeting_gives("\xff\xfb\x03", false, "speaks Telnet");
}

TEST(bad_addresses)
{
    const struct server server = reserve("127.0.0.1");
    open_fails(tcp_config(server.address), WL_ERR_LINK, "is the server running");
    open_fails(tcp_config("127.0.0.1"), WL_ERR_USAGE, "has no port");
    close(server.fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ipv4),
        cmocka_unit_test(ipv6),
        cmocka_unit_test(a_closed_connection_is_down_after_its_last_bytes_and_can_be_reopened),
        cmocka_unit_test(a_delay_from_the_servers_nagle_is_not_hidden),
        cmocka_unit_test(a_server_that_does_not_answer_is_given_up_on),
        cmocka_unit_test(a_server_that_turns_us_away_is_quoted),
        cmocka_unit_test(telnet_is_a_warning),
        cmocka_unit_test(bad_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
