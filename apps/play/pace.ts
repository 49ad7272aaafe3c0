// Keeps a slow GPU from falling behind: frames are skipped while it is busy, and drawn with fewer pixels.

const SLOW_SECONDS = 1 / 24,
    FAST_SECONDS = 1 / 50,
    REVIEW_SECONDS = 2,
    LEAST_RESOLUTION = 0.5,
    STEP = 0.8;

export function hasGpu(): boolean {
    const gl = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
    const info = gl && gl.getExtension("WEBGL_debug_renderer_info");
    return Boolean(gl && !(info && /swiftshader|llvmpipe/i.test(gl.getParameter(info.UNMASKED_RENDERER_WEBGL))));
}

export class Pace {
    /** Of the frames that the GPU has yet to finish. */
    readonly fences: WebGLSync[] = [];
    resolution = 1;
    frameSeconds = 1 / 60;
    drawnAt = 0;
    private reviewedAt = 0;

    /** @param adapts Whether the resolution may change. */
    constructor(
        private readonly gl: WebGL2RenderingContext,
        private readonly adapts: boolean,
    ) {}

    isReady(): boolean {
        const { gl, fences } = this;
        while (fences.length && gl.getSyncParameter(fences[0], gl.SYNC_STATUS) !== gl.UNSIGNALED) {
            gl.deleteSync(fences.shift() || null);
        }
        // A fast GPU needs the next frames in hand to keep busy.
        return fences.length < (this.frameSeconds < SLOW_SECONDS ? 3 : 1);
    }

    /** @param now In seconds. */
    drawn(now: number): void {
        const fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0),
            took = Math.min(now - this.drawnAt, 1);
        if (fence) this.fences.push(fence);
        this.drawnAt = now;
        this.frameSeconds += (took - this.frameSeconds) * Math.min(0.5, 2 * took);
        if (!this.adapts || now - this.reviewedAt < REVIEW_SECONDS) return;
        this.reviewedAt = now;
        if (this.frameSeconds > SLOW_SECONDS) this.resolution = Math.max(LEAST_RESOLUTION, this.resolution * STEP);
        if (this.frameSeconds < FAST_SECONDS) this.resolution = Math.min(1, this.resolution / STEP);
    }
}
