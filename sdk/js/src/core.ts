// One instance of the WebAssembly module, which is one C client, and the ways into its memory.
import type { Functions } from "./abi.js";

/** Beside the header's functions, those of wasm/entry.c. */
export interface Exports extends Functions {
    memory: WebAssembly.Memory;
    _initialize(): void;
    malloc(bytes: number): number;
    free(at: number): void;
    web_connect(options: number, key: number): number;
    web_open(client: number, ordered: number): void;
    web_receive(client: number, bytes: number, count: number): void;
    web_lose(client: number): void;
    web_leave(client: number): void;
    web_impair(client: number, latency: number, jitter: number, loss: number): void;
    core_write_remote(client: number, remote: bigint, values: number, count: number): number;
}

/** Where the C client's frames go. */
export interface Outlet {
    send(reliable: boolean, frame: Uint8Array<ArrayBuffer>): void;
    close(): void;
}

const SCRATCH_BYTES = 256,
    FIRST_CAPACITY = 16,
    WASI_NOT_SUPPORTED = 58;
const encoder = new TextEncoder(),
    decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Core {
    c!: Exports;
    /** The TumbleClient. */
    client = 0;
    /** Room for any one struct that a function fills in. */
    scratch = 0;
    outlet: Outlet | null = null;
    private cachedView: DataView = new DataView(new ArrayBuffer(0));
    private readonly temporaries: number[] = [];

    static async create(module: WebAssembly.Module): Promise<Core> {
        const core = new Core();
        core.c = (await WebAssembly.instantiate(module, core.imports())).exports as unknown as Exports;
        core.c._initialize();
        core.scratch = core.c.malloc(SCRATCH_BYTES);
        return core;
    }

    private imports(): WebAssembly.Imports {
        const refuse = (): number => WASI_NOT_SUPPORTED;
        // Emscripten passes the value of a longjmp through its host.
        let jumpValue = 0;
        return {
            pipe: {
                send: (reliable: number, at: number, count: number) =>
                    this.outlet?.send(Boolean(reliable), this.bytes(at, count).slice()),
                close: () => this.outlet?.close(),
            },
            env: {
                emscripten_notify_memory_growth: () => undefined,
                __syscall_dup3: refuse,
                getTempRet0: () => jumpValue,
                setTempRet0: (value: number) => (jumpValue = value),
            },
            wasi_snapshot_preview1: {
                clock_time_get: (_clock: number, _precision: bigint, at: number) => {
                    this.view.setBigUint64(at, BigInt(Math.round(performance.now() * 1e6)), true);
                    return 0;
                },
                proc_exit: () => {
                    throw new WebAssembly.RuntimeError("the client ran out of memory, or met a fault of its own");
                },
                fd_write: refuse,
                fd_read: refuse,
                fd_seek: refuse,
                fd_close: refuse,
            },
        };
    }

    /** Views die whenever the memory grows, so none is kept across a call into C. */
    get view(): DataView {
        if (this.cachedView.buffer !== this.c.memory.buffer) this.cachedView = new DataView(this.c.memory.buffer);
        return this.cachedView;
    }

    bytes(at: number, count?: number): Uint8Array<ArrayBuffer> {
        return new Uint8Array(this.c.memory.buffer, at, count);
    }

    floats(at: number, count: number): Float32Array<ArrayBuffer> {
        return new Float32Array(this.c.memory.buffer, at, count);
    }

    words(at: number, count: number): Uint32Array<ArrayBuffer> {
        return new Uint32Array(this.c.memory.buffer, at, count);
    }

    word(at: number): number {
        return this.view.getUint32(at, true);
    }

    setWord(at: number, word: number): void {
        this.view.setUint32(at, word, true);
    }

    id(at: number): bigint {
        return this.view.getBigUint64(at, true);
    }

    /** Empty for NULL. */
    text(at: number): string {
        return at ? decoder.decode(this.bytes(at, this.bytes(at).indexOf(0))) : "";
    }

    /** Whatever `work` allocates is freed after it. */
    scoped<T>(work: () => T): T {
        const held = this.temporaries.length;
        try {
            return work();
        } finally {
            for (const at of this.temporaries.splice(held)) this.c.free(at);
        }
    }

    /** Zeroed, and only within `scoped`. */
    allocate(count: number): number {
        const at = this.c.malloc(count);
        if (!at) throw new RangeError(`there is no memory for ${count} bytes`);
        this.temporaries.push(at);
        this.bytes(at, count).fill(0);
        return at;
    }

    /** With a zero after it, and only within `scoped`. */
    put(contents: string | ArrayBufferView): number {
        const bytes =
            typeof contents === "string"
                ? encoder.encode(contents)
                : new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
        const at = this.allocate(bytes.length + 1);
        this.bytes(at).set(bytes);
        return at;
    }

    /** Reads the list of a function that fills in at most so many items, and returns how many there are. */
    list<T>(bytes: number, fill: (at: number, capacity: number) => number, read: (at: number) => T): T[] {
        return this.scoped(() => {
            let at = this.allocate(FIRST_CAPACITY * bytes);
            const count = fill(at, FIRST_CAPACITY);
            if (count > FIRST_CAPACITY) fill((at = this.allocate(count * bytes)), count);
            return Array.from({ length: count }, (_, i) => read(at + i * bytes));
        });
    }

    /** The scratch room, as a struct that begins with its `size`. */
    sized(struct: { BYTES: number }): number {
        this.bytes(this.scratch, struct.BYTES).fill(0);
        this.setWord(this.scratch, struct.BYTES);
        return this.scratch;
    }
}
