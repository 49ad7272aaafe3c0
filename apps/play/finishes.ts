// How each name of a material looks.

/** The patterns of shaders.ts. */
const PATTERNS = { plain: 0, speckle: 1, wood: 2, slabs: 3, leaves: 4, stone: 5, brushed: 6, water: 7, brick: 8 };

/** A pattern, gloss, glow, and how much of a mirror it is. */
const FINISHES = new Map([
    ["plastic", [PATTERNS.plain, 0.55, 0, 0]],
    ["wood", [PATTERNS.wood, 0.2, 0, 0]],
    ["metal", [PATTERNS.brushed, 0.75, 0, 0.55]],
    ["concrete", [PATTERNS.slabs, 0.08, 0, 0]],
    ["brick", [PATTERNS.brick, 0.08, 0, 0]],
    ["rock", [PATTERNS.stone, 0.12, 0, 0]],
    ["stone", [PATTERNS.stone, 0.12, 0, 0]],
    ["slate", [PATTERNS.stone, 0.3, 0, 0]],
    ["marble", [PATTERNS.stone, 0.8, 0, 0]],
    ["grass", [PATTERNS.leaves, 0, 0, 0]],
    ["sand", [PATTERNS.speckle, 0, 0, 0]],
    ["mud", [PATTERNS.stone, 0.2, 0, 0]],
    ["snow", [PATTERNS.speckle, 0.3, 0.05, 0]],
    ["fabric", [PATTERNS.speckle, 0, 0, 0]],
    ["rubber", [PATTERNS.plain, 0.15, 0, 0]],
    ["ice", [PATTERNS.stone, 0.95, 0.08, 0.1]],
    ["glass", [PATTERNS.plain, 1, 0, 0.25]],
    ["neon", [PATTERNS.plain, 0.3, 1, 0]],
    ["water", [PATTERNS.water, 1, 0, 0]],
]);

/** An unknown one looks like plastic. */
export function finishOf(material: string): number[] {
    return FINISHES.get(material.toLowerCase()) ?? FINISHES.get("plastic")!;
}

/**
 * Linear red, green and blue, and opacity.
 * @param color 0xRRGGBB
 */
export function paintOf(color: number, opacity = 1): number[] {
    return [...[16, 8, 0].map((shift) => (((color >> shift) & 255) / 255) ** 2.2), opacity];
}
