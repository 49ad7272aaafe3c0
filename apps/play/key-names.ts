// The library's names for keys. They go by a key's place, so WASD is the same on every layout.

/** In the standard order of a gamepad's buttons. */
const PAD = "a b x y l1 r1 l2 r2 select start l3 r3"
    .split(" ")
    .map((name) => `button${name}`)
    .concat("dpadup", "dpaddown", "dpadleft", "dpadright");
const OTHERS: Record<string, string> = {
    Mouse0: "mousebutton1",
    Mouse1: "mousebutton3",
    Mouse2: "mousebutton2",
    Equal: "equals",
    NumpadEnter: "enter",
};

/** @param code A KeyboardEvent's, or Mouse or Pad and the number of a button. */
export function keyName(code: string): string {
    if (code.startsWith("Pad")) return PAD[Number(code.slice(3))] ?? "";
    const plain = code.replace(/^(Key|Digit|Arrow)/, "").replace(/^(.+)(Left|Right)$/, "$2$1");
    return OTHERS[code] ?? plain.toLowerCase();
}

/** As a hint shows it. */
export function keyLabel(name: string): string {
    const mouse = { mousebutton1: "click", mousebutton2: "right click", mousebutton3: "middle click" }[name];
    return mouse ?? name[0].toUpperCase() + name.slice(1);
}
