/* A one-line editor for an ATmega328P at 16 MHz, which tells wirelag its stages. A timer caps it at
 * 40 frames a second, and each frame draws the whole line again. The line is 38400 baud, 8E1.
 *
 *     avr-gcc -mmcu=atmega328p -Os -I /usr/local/include editor.c -o editor.elf
 *     wirelag run --port /dev/ttyUSB0 --baud 38400 --framing 8E1 --profile modeless
 *
 * Writes to the two spare registers do nothing on a chip. They show the simulator's test where each
 * stage truly ends, and which keys were dropped. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdbool.h>
#include <string.h>
#include <util/atomic.h>

#include <wirelag_stages.h>

#define FRAME_US 25000U
#define TICKS_A_US 2U

enum { KEYS_MAX = 8, COLUMNS = 79 };

static volatile uint32_t frame_start_us;
static volatile bool frame_due;
static volatile uint8_t keys[KEYS_MAX]; /* that came since the last frame */
static volatile uint8_t key_count;
static volatile uint32_t first_key_us;
static char line[COLUMNS];
static uint8_t line_len;

static uint32_t now_us(void)
{
    uint32_t us = 0;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        /* The timer may have started again, with its interrupt still to come. */
        const uint16_t ticks = TCNT1;
        const bool wrapped = bit_is_set(TIFR1, OCF1A) && ticks < FRAME_US;
        us = frame_start_us + ticks / TICKS_A_US + (wrapped ? FRAME_US : 0);
    }
    return us;
}

static void put_byte(uint8_t byte)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

WIRELAG_DEFINE(now_us, put_byte);

ISR(TIMER1_COMPA_vect)
{
    frame_start_us += FRAME_US;
    frame_due = true;
}

ISR(USART_RX_vect)
{
    const uint8_t key = UDR0;
    if (key_count == 0)
        first_key_us = now_us();
    if (key_count < KEYS_MAX)
        keys[key_count++] = key;
    else
        GPIOR1 = key;
}

/* Returns whether the line has changed. */
static bool edit(uint8_t key)
{
    if (key == 0x7f && line_len > 0)
        line_len--;
    else if (key >= ' ' && key < 0x7f && line_len < COLUMNS)
        line[line_len++] = (char)key;
    else
        return false;
    return true;
}

static void draw_frame(void)
{
    uint8_t taken[KEYS_MAX];
    uint8_t count = 0;
    ATOMIC_BLOCK(ATOMIC_FORCEON)
    {
        WIRELAG_KEY(first_key_us);
        for (; count < key_count; count++)
            taken[count] = keys[count];
        key_count = 0;
    }
    GPIOR0 = 1;
    WIRELAG_STAGE("wait");

    bool changed = false;
    for (uint8_t i = 0; i < count; i++)
        changed |= edit(taken[i]);
    GPIOR0 = 2;
    WIRELAG_STAGE("edit");
    if (!changed) {
        WIRELAG_CANCEL();
        return;
    }

    char frame[COLUMNS + sizeof "\r\033[K"] = "\r";
    memcpy(frame + 1, line, line_len);
    strcat(frame, "\033[K");
    GPIOR0 = 3;
    WIRELAG_STAGE("paint");

    /* Waiting for the UART is wire time, so it is in no stage. */
    for (const char *at = frame; *at != '\0'; at++)
        put_byte((uint8_t)*at);
    WIRELAG_SEND();
}

int main(void)
{
    UBRR0 = 25;
    UCSR0C = _BV(UPM01) | _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXCIE0) | _BV(RXEN0) | _BV(TXEN0);
    OCR1A = FRAME_US * TICKS_A_US - 1;
    TCCR1B = _BV(WGM12) | _BV(CS11);
    TIMSK1 = _BV(OCIE1A);
    sleep_enable();
    sei();
    for (;;) {
        frame_due = false; /* a frame that overran waits for the next tick */
        while (!frame_due)
            sleep_cpu();
        if (key_count > 0)
            draw_frame();
    }
}
