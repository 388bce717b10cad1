#!/usr/bin/python3
"""Draws the output of `tmux capture-pane -e -p` as a PNG.

usage: render.py CAPTURE PNG COLUMNS [dark|light]

Block, box and braille characters are drawn as shapes, so that they join as they do in a terminal.
"""
import re
import sys
import unicodedata

from PIL import Image, ImageDraw, ImageFont

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono%s.ttf"
FONT_SIZE, WIDTH, HEIGHT, MARGIN = 20, 12, 24, 12
TERMINALS = {"dark": ((214, 218, 224), (28, 28, 28)), "light": ((32, 34, 38), (255, 255, 255))}
BASIC = [(0, 0, 0), (205, 49, 49), (13, 170, 100), (190, 160, 10), (36, 114, 200), (188, 63, 188),
         (17, 168, 205), (229, 229, 229), (102, 102, 102), (241, 76, 76), (35, 209, 139),
         (245, 245, 67), (59, 142, 234), (214, 112, 214), (41, 184, 219), (255, 255, 255)]
# The arms of each box character: left, right, up, down.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "rud", "┤": "lud",
        "┬": "lrd", "┴": "lru", "┼": "lrud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu"}
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
SWITCHES = {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}


def indexed(number):
    if number < 16:
        return BASIC[number]
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    digits = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
    return tuple(55 + 40 * digit if digit else 0 for digit in digits)


def mix(ink, paper, share):
    return tuple(round(a * share + b * (1 - share)) for a, b in zip(ink, paper))


def apply_sgr(style, parameters):
    codes = [int(code or 0) for code in parameters.split(";")]
    while codes:
        code = codes.pop(0)
        side = "paper" if code // 10 in (4, 10) else "ink"
        if code == 0:
            style.clear()
        elif code in SWITCHES:
            style[SWITCHES[code]] = True
        elif code == 22:
            style.update(bold=False, dim=False)
        elif code - 20 in SWITCHES:
            style[SWITCHES[code - 20]] = False
        elif code in (38, 48):
            direct = codes.pop(0) == 2
            style[side] = tuple(codes.pop(0) for _ in range(3)) if direct else indexed(codes.pop(0))
        elif code in (39, 49):
            style.pop(side, None)
        elif code >= 30:
            style[side] = indexed(code % 10 + (8 if code >= 90 else 0))


def draw_arms(draw, x, y, arms, ink):
    middle_x, middle_y = x + WIDTH // 2, y + HEIGHT // 2
    ends = {"l": (x, middle_y), "r": (x + WIDTH - 1, middle_y),
            "u": (middle_x, y), "d": (middle_x, y + HEIGHT - 1)}
    for arm in arms:
        draw.line([(middle_x, middle_y), ends[arm]], fill=ink)


def draw_braille(draw, x, y, dots, ink):
    places = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
    for bit, (column, row) in enumerate(places):
        if dots >> bit & 1:
            left, top = x + 2 + column * WIDTH // 2, y + 2 + row * HEIGHT // 4
            draw.rectangle([left, top, left + 2, top + 2], fill=ink)


def draw_cell(draw, fonts, x, y, character, style, terminal):
    ink, paper = style.get("ink", terminal[0]), style.get("paper", terminal[1])
    if style.get("dim"):
        ink = mix(ink, paper, 0.6)
    if style.get("reverse"):
        ink, paper = paper, ink
    right, bottom = x + WIDTH - 1, y + HEIGHT - 1
    draw.rectangle([x, y, right, bottom], fill=paper)
    if "▁" <= character <= "█":
        eighths = ord(character) - ord("▁") + 1
        draw.rectangle([x, y + HEIGHT - HEIGHT * eighths // 8, right, bottom], fill=ink)
    elif character == "▀":
        draw.rectangle([x, y, right, y + HEIGHT // 2 - 1], fill=ink)
    elif character in SHADES:
        draw.rectangle([x, y, right, bottom], fill=mix(ink, paper, SHADES[character]))
    elif character in ARMS:
        draw_arms(draw, x, y, ARMS[character], ink)
    elif "\u2800" <= character <= "\u28ff":
        draw_braille(draw, x, y, ord(character) - 0x2800, ink)
    else:
        draw.text((x, y), character, font=fonts[bool(style.get("bold"))], fill=ink)
    if style.get("underline"):
        draw.line([x, bottom - 1, right, bottom - 1], fill=ink)


def main(capture, picture, columns, terminal="dark"):
    with open(capture, encoding="utf-8") as file:
        lines = file.read().removesuffix("\n").split("\n")
    size = (int(columns) * WIDTH + 2 * MARGIN, len(lines) * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, TERMINALS[terminal][1])
    draw = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(FONT % weight, FONT_SIZE) for weight in ("", "-Bold")]
    style = {}
    for row, line in enumerate(lines):
        column = 0
        for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                apply_sgr(style, parameters)
                continue
            draw_cell(draw, fonts, MARGIN + column * WIDTH, MARGIN + row * HEIGHT, character, style,
                      TERMINALS[terminal])
            column += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    image.quantize(256, dither=Image.Dither.NONE).save(picture, optimize=True)


if __name__ == "__main__":
    if not 4 <= len(sys.argv) <= 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
