// The pipe that loses a frame rather than make later ones wait. The server only answers, so its half of the session
// description can be written here from a few facts, and it never needs to see ours.
import type { Pipe } from "./pipe.js";

/** The answer to GET /rtc. */
export interface Ticket {
    candidates: string[];
    name: string;
    password: string;
    fingerprint: string;
}

const LINGER_MS = 500; // for a goodbye to leave

/**
 * Behind a forwarded port, as in a container, the server does not know the address that the page came from. Browsers
 * take no name as a candidate, nor a port below 1024.
 */
export function withSite(ticket: Ticket, { hostname, port }: URL): Ticket {
    const host = hostname === "localhost" ? "127.0.0.1" : hostname;
    if (!ticket.candidates.length || !/^(\[.*|[\d.]+)$/.test(host) || Number(port) < 1024) return ticket;
    return { ...ticket, candidates: [...new Set([...ticket.candidates, `${host}:${port}`])] };
}

function describe({ candidates, name, password, fingerprint }: Ticket): string {
    return [
        "v=0",
        "o=- 1 1 IN IP4 0.0.0.0",
        "s=-",
        "t=0 0",
        "a=group:BUNDLE 0",
        "a=ice-lite",
        "m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
        "c=IN IP4 0.0.0.0",
        "a=mid:0",
        `a=ice-ufrag:${name}`,
        `a=ice-pwd:${password}`,
        `a=fingerprint:sha-256 ${fingerprint}`,
        "a=setup:passive",
        "a=sctp-port:5000",
        "a=max-message-size:262144",
        ...candidates.map(
            (address, i) =>
                `a=candidate:${i + 1} 1 udp ${2130706431 - i} ${address.replace(/^\[?(.*?)\]?:(\d+)$/, "$1 $2")} typ host`,
        ),
        "a=end-of-candidates",
        "",
    ].join("\r\n");
}

export function openWebRtc(ticket: Ticket, signal: AbortSignal): Promise<Pipe> {
    const connection = new RTCPeerConnection();
    const lanes = [
        connection.createDataChannel("unreliable", { negotiated: true, id: 1, ordered: false, maxRetransmits: 0 }),
        connection.createDataChannel("reliable", { negotiated: true, id: 0 }),
    ];
    const pipe: Pipe = {
        transport: "webrtc",
        send(reliable, frame) {
            const lane = lanes[Number(reliable)];
            if (lane.readyState === "open") lane.send(frame);
        },
        close: () => void setTimeout(() => connection.close(), LINGER_MS),
    };
    return new Promise((resolve, reject) => {
        const fail = (): void => {
            connection.close();
            reject(new Error("UDP does not get through to the server"));
            pipe.onlost?.();
        };
        signal.addEventListener("abort", () => lanes.some((lane) => lane.readyState !== "open") && fail());
        connection.onconnectionstatechange = () => connection.connectionState === "failed" && fail();
        for (const lane of lanes) {
            lane.binaryType = "arraybuffer";
            lane.onmessage = ({ data }) => pipe.onframe?.(new Uint8Array(data));
            lane.onopen = () => lanes.every((each) => each.readyState === "open") && resolve(pipe);
            lane.onclose = fail;
        }
        connection
            .setLocalDescription()
            .then(() => connection.setRemoteDescription({ type: "answer", sdp: describe(ticket) }))
            .catch(fail);
    });
}
