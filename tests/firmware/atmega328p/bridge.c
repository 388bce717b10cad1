/* Runs a firmware under simavr, held to the wall clock, with its UART on standard input and output.
 * It notes what truly happened, a line each: the kind, the cycle and a byte.
 *
 * usage: bridge FIRMWARE LOG */
#include <poll.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    HZ = 16000000,
    LOOK_CYCLES = 1600,
    READ_CYCLES = 160,
    GPIOR0 = 0x3e,
    GPIOR1 = 0x4a,
    UBRR0L = 0xc4
};

static FILE *log_file;
static avr_irq_t *uart;
static struct timespec start;

static void note(const avr_t *avr, const char *kind, uint32_t value)
{
    fprintf(log_file, "%s %llu %u\n", kind, (unsigned long long)avr->cycle, value);
}

static avr_cycle_count_t byte_cycles(const avr_t *avr)
{
    return (avr_cycle_count_t)11 * 16 * (avr->data[UBRR0L] + 1U);
}

static void keep_time(avr_cycle_count_t cycle)
{
    const long long ns = start.tv_nsec + (long long)cycle * 1000 / (HZ / 1000000);
    const struct timespec due = {start.tv_sec + ns / 1000000000, ns % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

/* simavr takes and gives a byte as it starts. The log and the host get it as it ends. */
static avr_cycle_count_t end_received(avr_t *avr, avr_cycle_count_t when, void *byte)
{
    (void)when;
    note(avr, "rx", *(uint8_t *)byte);
    return 0;
}

static avr_cycle_count_t end_sent(avr_t *avr, avr_cycle_count_t when, void *byte)
{
    keep_time(when);
    note(avr, "sent", *(uint8_t *)byte);
    if (write(STDOUT_FILENO, byte, 1) != 1)
        avr->state = cpu_Done;
    return 0;
}

static void start_sending(avr_irq_t *irq, uint32_t value, void *avr)
{
    static uint8_t bytes[4];
    static unsigned count;
    (void)irq;
    uint8_t *byte = &bytes[count++ % sizeof bytes];
    *byte = (uint8_t)value;
    note(avr, "tx", value);
    avr_cycle_timer_register(avr, byte_cycles(avr), end_sent, byte);
}

static avr_cycle_count_t look(avr_t *avr, avr_cycle_count_t when, void *unused)
{
    static uint8_t byte;
    (void)unused;
    keep_time(when);
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0)
        return when + LOOK_CYCLES;
    if (read(STDIN_FILENO, &byte, 1) != 1)
        avr->state = cpu_Done;
    avr_cycle_timer_register(avr, byte_cycles(avr) - 1, end_received, &byte);
    avr_raise_irq(uart + UART_IRQ_INPUT, byte);
    /* A byte that follows at once would be handed over early, so each waits for the last to be
     * read. */
    return avr->cycle + byte_cycles(avr) + READ_CYCLES;
}

static void note_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
    (void)unused;
    note(avr, address == GPIOR0 ? "stage" : "drop", value);
}

static void stay_awake(avr_t *avr, avr_cycle_count_t cycles)
{
    (void)avr, (void)cycles;
}

int main(int argc, char **argv)
{
    static elf_firmware_t firmware;
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    /* The library prints its progress where the UART's bytes go. */
    const int line = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (argc != 3 || avr == NULL || elf_read_firmware(argv[1], &firmware) != 0 ||
        (log_file = fopen(argv[2], "w")) == NULL)
        return 2;
    avr_init(avr);
    firmware.frequency = HZ;
    avr_load_firmware(avr, &firmware);
    fflush(stdout);
    dup2(line, STDOUT_FILENO);
    avr->sleep = stay_awake;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &(uint32_t){0});
    uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, start_sending, avr);
    avr_register_io_write(avr, GPIOR0, note_write, NULL);
    avr_register_io_write(avr, GPIOR1, note_write, NULL);
    avr_cycle_timer_register(avr, LOOK_CYCLES, look, NULL);
    clock_gettime(CLOCK_MONOTONIC, &start);
    int state = cpu_Running;
    while (state != cpu_Done && state != cpu_Crashed)
        state = avr_run(avr);
    return fclose(log_file) != 0 || state == cpu_Crashed;
}
