"""A bar chart of step times, as SVG."""
from html import escape

COLORS = ["#1f77d0", "#e08a1e", "#8a8f98", "#4c9f70"]
LEFT, WIDTH, BAR, GAP, TOP = 110, 520, 13, 14, 56


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, color: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 2}" fill="{color}"/>'


def chart(title: str, programs: list[str], times: dict[str, list[float]]) -> str:
    """Each world's bars are scaled to its slowest program."""
    shapes = [text(LEFT, 20, title)]
    for column, program in enumerate(programs):
        shapes += [box(LEFT + 110 * column, 30, 20, COLORS[column % 4]), text(LEFT + 110 * column + 26, 40, program)]
    y = TOP
    for world, row in times.items():
        shapes.append(text(LEFT - 10, y + BAR * len(row) / 2 + 3, world, "end"))
        for column, ms in enumerate(row):
            length = WIDTH * ms / max(row)
            shapes += [box(LEFT, y, length, COLORS[column % 4]), text(LEFT + length + 5, y + 10, f"{ms:.2f}")]
            y += BAR
        y += GAP
    size = f'width="{LEFT + WIDTH + 60}" height="{y}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
