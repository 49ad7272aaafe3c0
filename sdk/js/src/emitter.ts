// Events with typed arguments.

type Handler<Arguments extends unknown[]> = (...values: Arguments) => void;

export class Emitter<Events extends { [Name in keyof Events]: unknown[] }> {
    private handlers?: { [Name in keyof Events]?: Handler<Events[Name]>[] };

    /** Returns a function that takes the handler away again. */
    on<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): () => void {
        const handlers: NonNullable<typeof this.handlers> = (this.handlers ??= {});
        handlers[name] = [...(handlers[name] ?? []), handler];
        return () => this.off(name, handler);
    }

    off<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): void {
        if (this.handlers) this.handlers[name] = this.handlers[name]?.filter((each) => each !== handler);
    }

    /** The arguments of the next such event. */
    next<Name extends keyof Events>(name: Name): Promise<Events[Name]> {
        return new Promise((resolve) => {
            const stop = this.on(name, (...values) => {
                stop();
                resolve(values);
            });
        });
    }

    /** @internal A handler's error is thrown later, so that the copy of the world is never left half updated. */
    emit<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
        for (const handler of this.handlers?.[name] ?? []) {
            try {
                handler(...values);
            } catch (error) {
                queueMicrotask(() => {
                    throw error;
                });
            }
        }
    }
}
