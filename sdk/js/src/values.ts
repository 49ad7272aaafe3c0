// Properties, attributes and messages, between TumbleValue and JavaScript.
import * as C from "./abi.js";
import type { Core } from "./core.js";
import type { Instance } from "./instance.js";
import type { Tree } from "./tree.js";

export class Color {
    /** @param hex 0xRRGGBB */
    constructor(readonly hex: number) {}

    toString(): string {
        return `#${this.hex.toString(16).padStart(6, "0")}`;
    }
}

/**
 * A Float32Array is a vector, a quaternion or a pose by its length, or else a property's list of numbers. An integer is
 * a bigint only beyond 2^53, and a string is a Uint8Array only if it is not UTF-8. A table is a Map only if it has keys
 * that are not strings.
 */
export type Value =
    | null
    | boolean
    | number
    | bigint
    | string
    | Uint8Array
    | Float32Array
    | Color
    | Instance
    | Value[]
    | Map<Value, Value>
    | { [key: string]: Value };

const MOST_VALUES = 4096; // in a message, which cannot have more than it has bytes
const FLOAT_TYPES = new Map([
    [3, C.VECTOR],
    [4, C.QUATERNION],
    [7, C.POSE],
]);
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const { TumbleValue: V } = C;

function textOrBytes(bytes: Uint8Array): string | Uint8Array {
    try {
        return strictDecoder.decode(bytes);
    } catch {
        return bytes.slice();
    }
}

/** The TumbleValue in the scratch room, which is no list or map. */
export function readValue(tree: Tree): Value {
    const { core } = tree,
        { view, scratch: at } = core,
        count = core.word(at + V.count);
    switch (core.word(at + V.type)) {
        case C.BOOL:
            return core.word(at + V.integer) !== 0;
        case C.INTEGER: {
            const integer = view.getBigInt64(at + V.integer, true);
            return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
        }
        case C.NUMBER:
            return view.getFloat64(at + V.number, true);
        case C.STRING:
            return textOrBytes(core.bytes(core.word(at + V.text), count));
        case C.VECTOR:
            return core.floats(at + V.floats, 3).slice();
        case C.QUATERNION:
            return core.floats(at + V.floats, 4).slice();
        case C.POSE:
            return core.floats(at + V.floats, 7).slice();
        case C.COLOR:
            return new Color(core.word(at + V.integer));
        case C.REFERENCE:
            return tree.wrap(core.id(at + V.instance));
        case C.NUMBERS:
            return core.floats(core.word(at + V.numbers), count).slice();
        case C.STRINGS:
            return Array.from(core.words(core.word(at + V.texts), count), (text) => core.text(text));
        default:
            return null;
    }
}

/** The values of the remote event just polled. */
export function readMessage(tree: Tree): Value[] {
    const { core } = tree,
        values: Value[] = [];
    let index = 0;
    const next = (): Value => {
        const type = core.c.tumble_remote_value(core.client, index++, core.scratch);
        const length = core.word(core.scratch + V.count);
        if (type === C.LIST) return Array.from({ length }, next);
        if (type !== C.MAP) return readValue(tree);
        const pairs = Array.from({ length }, (): [Value, Value] => [next(), next()]);
        return pairs.every(([key]) => typeof key === "string") ? Object.fromEntries(pairs) : new Map(pairs);
    };
    while (index < core.c.tumble_remote_count(core.client)) values.push(next());
    return values;
}

/** The contents of a list, or the keys and values of a table in turn. */
function contentsOf(value: Value | undefined): Value[] | null {
    if (Array.isArray(value)) return value;
    if (value instanceof Map) return [...value].flat(1) as Value[];
    const plain = value && typeof value === "object" && [Object.prototype, null].includes(Object.getPrototypeOf(value));
    return plain ? (Object.entries(value) as Value[][]).flatMap((pair) => pair) : null;
}

/** Returns the type. */
function writeFields(tree: Tree, at: number, value: Value | undefined): number {
    const { core } = tree;
    if (value === null || value === undefined) return C.NIL;
    if (typeof value === "number" && !Number.isSafeInteger(value)) {
        core.view.setFloat64(at + V.number, value, true);
        return C.NUMBER;
    }
    if (typeof value === "string" || value instanceof Uint8Array) {
        const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
        core.setWord(at + V.text, core.put(bytes));
        core.setWord(at + V.count, bytes.length);
        return C.STRING;
    }
    if (["function", "symbol"].includes(typeof value)) throw new TypeError(`a ${typeof value} cannot be sent`);
    if (typeof value !== "object" || value instanceof Color) return writeInteger(core, at, value);
    if (value instanceof Float32Array) {
        if (!FLOAT_TYPES.has(value.length))
            throw new RangeError(`a Float32Array of ${value.length} is no vector or pose`);
        core.floats(at + V.floats, 7).set(value);
        return FLOAT_TYPES.get(value.length)!;
    }
    if (!tree.holds(value)) throw new TypeError(`a ${value.constructor.name} is no value of this world`);
    core.view.setBigUint64(at + V.instance, value.id, true);
    return C.REFERENCE;
}

function writeInteger(core: Core, at: number, value: boolean | number | bigint | Color): number {
    const integer = BigInt(value instanceof Color ? value.hex : value);
    if (BigInt.asIntN(64, integer) !== integer) throw new RangeError(`${integer} does not fit 64 bits`);
    core.view.setBigInt64(at + V.integer, integer, true);
    if (value instanceof Color) return C.COLOR;
    if (typeof value === "boolean") return C.BOOL;
    core.view.setFloat64(at + V.number, Number(integer), true);
    return C.INTEGER;
}

/** As a flat run of TumbleValues, and only within `scoped`. */
export function writeValues(tree: Tree, values: (Value | undefined)[]): { at: number; count: number } {
    const { core } = tree,
        flat: [Value | undefined, Value[] | null][] = [];
    for (const waiting = [...values].reverse(); waiting.length;) {
        const value = waiting.pop(),
            contents = contentsOf(value);
        if (flat.push([value, contents]) + waiting.length + (contents?.length ?? 0) > MOST_VALUES) {
            throw new RangeError(`a message has at most ${MOST_VALUES} bytes, and no table that holds itself`);
        }
        if (contents) waiting.push(...[...contents].reverse());
    }
    const first = core.allocate(V.BYTES * Math.max(flat.length, 1));
    flat.forEach(([value, contents], i) => {
        const at = first + i * V.BYTES,
            isList = Array.isArray(value);
        if (contents) core.setWord(at + V.count, isList ? contents.length : contents.length / 2);
        core.setWord(at + V.type, contents ? (isList ? C.LIST : C.MAP) : writeFields(tree, at, value));
    });
    return { at: first, count: flat.length };
}
