// GLSL. Positions are relative to the eye, so that a world far from its origin does not shake.

/** Places one instance's vertex: see batches.ts for the attributes. */
const PLACING = `
attribute vec3 place;
attribute vec4 turn, size;
uniform vec3 eye;

vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
vec3 sized() { return position * size.xyz + vec3(0.0, sign(position.y) * size.w / 2.0, 0.0); }
vec3 placed() { return place - eye + turned(turn, sized()); }`;

const SKY = `
uniform vec3 sun;
uniform sampler2D noise;
uniform float time;
const vec3 HAZE = vec3(0.58, 0.74, 0.93), ZENITH = vec3(0.09, 0.29, 0.78), SUNLIGHT = vec3(1.2, 1.06, 0.83);

// Four smooth random numbers about 0, which change over a unit.
vec4 wobble(vec2 at) { return texture2D(noise, at / 32.0) - 0.5; }

vec3 skyColor(vec3 way) {
    vec3 color = mix(HAZE, ZENITH, 1.0 - exp(-4.2 * max(way.y, 0.0)));
    return color + SUNLIGHT * 0.22 * pow(max(dot(way, sun), 0.0), 12.0);
}

vec3 shown(vec3 light) {
    vec3 rolled = 1.0 - 0.25 * exp(-4.0 * (light - 0.75));
    return pow(max(mix(light, rolled, step(0.75, light)), 0.0), vec3(1.0 / 2.2));
}`;

export const SHADOW_VERTEX = `${PLACING}
void main() { gl_Position = projectionMatrix * viewMatrix * vec4(placed(), 1.0); }`;

export const SHADOW_FRAGMENT = "void main() { gl_FragColor = vec4(1.0); }";

export const SKY_VERTEX = `
varying vec3 vWay;
void main() {
    vWay = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
    gl_Position = vec4(position.xy, 1.0, 1.0);
}`;

export const SKY_FRAGMENT = `${SKY}
varying vec3 vWay;
void main() {
    vec3 way = normalize(vWay), color = skyColor(way);
    vec2 at = 1.6 * way.xz / (max(way.y, 0.0) + 0.18) + time * 0.01;
    float cloud = wobble(at).x + 0.5 * wobble(at * 2.3).y + 0.25 * wobble(at * 5.1).z + 0.1 * wobble(at * 11.0).w;
    vec3 white = vec3(1.05) - vec3(0.3, 0.26, 0.18) * smoothstep(0.25, 0.7, cloud);
    color = mix(color, white, smoothstep(0.08, 0.36, cloud) * smoothstep(0.0, 0.2, way.y));
    gl_FragColor = vec4(shown(color + 4.0 * smoothstep(0.9993, 0.9997, dot(way, sun))), 1.0);
}`;

const VARYINGS = `
varying vec3 vAt, vLocal, vNormal, vHalf;
flat varying vec4 vTurn, vPaint, vFinish;
flat varying float vMark;
#ifdef TERRAIN
varying vec4 vWeights0, vWeights1;
#endif
#ifdef TEXTURED
varying vec2 vUv;
#endif
#ifdef USE_COLOR
varying vec3 vTint;
#endif`;

export const SURFACE_VERTEX = `${PLACING}${VARYINGS}
attribute vec4 paint, finish;
attribute float mark;
#ifdef TERRAIN
attribute vec4 weights0, weights1;
#endif
void main() {
    vAt = placed(), vLocal = sized(), vNormal = normalize(normal / size.xyz), vHalf = size.xyz / 2.0;
    vTurn = turn, vPaint = paint, vFinish = finish, vMark = mark;
#ifdef TERRAIN
    vWeights0 = weights0, vWeights1 = weights1;
#endif
#ifdef TEXTURED
    vUv = uv;
#endif
#ifdef USE_COLOR
    vTint = color;
#endif
    gl_Position = projectionMatrix * viewMatrix * vec4(vAt, 1.0);
}`;

/** Each gives a factor of the colour at a point of a surface, in studs. The numbers are those of finishes.ts. */
const PATTERNS = `
float seams(vec2 at, float width) {
    vec2 blur = fwidth(at) + 1e-5, near = 0.5 - abs(fract(at) - 0.5);
    vec2 line = (1.0 - smoothstep(width - blur, width + blur, near)) * min(vec2(1.0), width / blur);
    return max(line.x, line.y);
}

float pattern(int kind, vec2 at) {
    if (kind == 0 || kind == 7) return 1.0;
    float grit = wobble(at * 9.0).x;
    if (kind == 2) return 1.0 + 0.55 * wobble(at * vec2(0.25, 5.0) + wobble(at * 0.4).x).y + 0.1 * grit;
    if (kind == 6) return 1.0 + 0.16 * wobble(at * vec2(0.3, 14.0)).y;
    float stains = wobble(at * 0.3).y + 0.6 * wobble(at * 1.3).z;
    if (kind == 3) return (1.0 + 0.12 * grit + 0.12 * stains) * (1.0 - 0.35 * seams(at / 6.0 + 0.5, 0.008));
    if (kind == 4) return 1.0 + 0.35 * wobble(at * 2.5).w + 0.35 * stains;
    if (kind == 5) return 1.0 + 0.2 * grit + 0.4 * stains;
    if (kind == 8) {
        vec2 cell = at / vec2(1.5, 0.6) + 0.5;
        float mortar = max(seams(vec2(cell.y, 0.5), 0.06), seams(vec2(cell.x + floor(cell.y) / 2.0, 0.5), 0.025));
        return (1.0 + 0.25 * grit + 0.3 * stains) * (1.0 - 0.4 * mortar);
    }
    return 1.0 + 0.22 * grit + 0.08 * stains;
}

#ifdef TERRAIN
// Paints meet along a ragged line, not in a blur as wide as a cell.
vec3 groundColor(vec2 at, float level) {
    vec4 broad = wobble(at * 0.035), middle = wobble(at * 0.3), fine = wobble(at * 1.7), grit = wobble(at * 8.0);
    vec4 ragged = 1.0 + 0.55 * middle + 0.45 * fine + 0.2 * grit;
    vec4 a = pow(max(vWeights0, 0.0) * ragged, vec4(5.0)), b = pow(max(vWeights1, 0.0) * ragged.wzxy, vec4(5.0));
    vec3 grass = mix(vec3(0.10, 0.29, 0.045), vec3(0.25, 0.43, 0.07), 0.5 + broad.x + 0.35 * middle.y);
    vec3 rock = mix(vec3(0.17, 0.16, 0.16), vec3(0.31, 0.29, 0.26), 0.5 + broad.y + 0.7 * middle.z);
    vec3 color = a.x * vPaint.rgb + a.y * mix(grass * vec3(0.85, 0.72, 0.9), grass, smoothstep(0.7, 0.95, level)) +
        a.z * vec3(0.78, 0.65, 0.38) + a.w * rock + b.x * vec3(0.85, 0.88, 0.93) +
        b.y * vec3(0.30, 0.19, 0.105) * (1.0 + 0.35 * middle.x) + b.z * vec3(0.45, 0.72, 0.88);
    return color / (dot(a + b, vec4(1.0)) + 1e-9) * (1.0 + 0.16 * fine.y + 0.22 * grit.z);
}
#endif`;

/** Two shadow maps: a fine one around what the camera looks at, and a coarse one for the distance. */
const SHADOWS = `
uniform sampler2D nearMap, farMap;
uniform mat4 toNearMap, toFarMap;
uniform vec3 texels; // the side of one in each map, and their number along an edge or 0 for no shadows

float litShare(sampler2D map, vec3 at) {
    vec2 cell = at.xy * texels.z, share = fract(cell);
    float lit = 0.0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            float weight = (x < 0 ? 1.0 - share.x : x > 0 ? share.x : 1.0) *
                (y < 0 ? 1.0 - share.y : y > 0 ? share.y : 1.0);
            lit += weight * step(at.z, texelFetch(map, ivec2(cell) + ivec2(x, y), 0).r);
        }
    return lit / 4.0;
}

float within(vec3 at) { return 1.0 - smoothstep(0.42, 0.49,
    max(abs(at.z - 0.5), max(abs(at.x - 0.5), abs(at.y - 0.5)))); }

float sunlit(vec3 normal) {
    if (texels.z == 0.0) return 1.0;
    vec3 lift = 2.2 * normal + sun;
    vec3 near = (toNearMap * vec4(vAt + lift * texels.x, 1.0)).xyz / 2.0 + 0.5;
    vec3 far = (toFarMap * vec4(vAt + lift * texels.y, 1.0)).xyz / 2.0 + 0.5;
    float fine = within(near), lit = 1.0;
    if (fine < 1.0 && within(far) > 0.0) lit = mix(1.0, litShare(farMap, far), within(far));
    return fine > 0.0 ? mix(lit, litShare(nearMap, near), fine) : lit;
}`;

export const SURFACE_FRAGMENT = `${SKY}${VARYINGS}${PATTERNS}${SHADOWS}
uniform float stud, sight;
uniform bool showsSleep;
#ifdef TEXTURED
uniform sampler2D picture;
uniform float cutoff;
#endif

vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

// The plane that faces the surface most, with the part's longer side first, as wood's grain runs.
vec2 facePoint(vec3 normal, bool lengthwise) {
    vec3 n = abs(normal);
    vec4 both = n.y > max(n.x, n.z) ? vec4(vLocal.xz, vHalf.xz) : n.x > n.z ? vec4(vLocal.zy, vHalf.zy)
        : vec4(vLocal.xy, vHalf.xy);
    return (lengthwise && both.w > both.z * 1.001 ? both.yx : both.xy) / stud;
}

// A box's edges catch the light as if they were rounded.
vec3 bevelled(vec3 normal) {
    float pixel = length(fwidth(vLocal)), width = min(0.13 * stud, 0.3 * min(vHalf.x, min(vHalf.y, vHalf.z)));
    vec3 edge = clamp((abs(vLocal) - vHalf + max(width, pixel)) / max(width, pixel), 0.0, 1.0) *
        min(1.0, width / pixel);
    return normalize(normal + sign(vLocal) * edge * (1.0 - abs(normal)));
}

void main() {
    vec3 local = normalize(vNormal) * (gl_FrontFacing ? 1.0 : -1.0), view = -normalize(vAt);
    vec3 plain = turned(vTurn, local), normal = plain;
    int kind = int(vFinish.x + 0.5);
#ifdef TERRAIN
    vec3 color = groundColor(abs(local.y) < 0.01 ? facePoint(local, false) : vLocal.xz / stud, plain.y);
#else
    vec2 at = facePoint(local, kind == 2 || kind == 6);
    vec3 color = vPaint.rgb * pattern(kind, at);
#ifdef BEVELLED
    normal = turned(vTurn, bevelled(local));
    // A wide plain floor gets a faint grid, without which nothing on it would seem to move.
    float grid = seams(at / 4.0, 0.012);
    if (kind == 0 && abs(local.y) > 0.9 && min(vHalf.x, vHalf.z) > 12.0 * stud) color *= 1.0 - 0.22 * grid;
#endif
    if (kind == 7) {
        vec4 waves = wobble(at * 0.16 + time * vec2(0.13, 0.09)) + 0.7 * wobble(at * 0.55 - time * vec2(0.2, 0.35));
        normal = normalize(plain + 0.2 * vec3(waves.x, 0.0, waves.y));
        color *= 0.8 + 0.25 * waves.z;
    }
#endif
    float opacity = vPaint.a;
#ifdef TEXTURED
    vec4 texel = texture2D(picture, vUv);
    if (texel.a < cutoff) discard;
    color *= texel.rgb, opacity *= texel.a;
#endif
#ifdef USE_COLOR
    color *= vTint;
#endif
    if (showsSleep && vMark >= 0.0) {
        float grey = 0.12 + 0.4 * dot(color, vec3(0.3, 0.6, 0.1));
        color = vMark < 0.5 ? vec3(grey) : vMark < 1.5 ? vec3(0.04, 0.16, 0.95) : vec3(1.0, 0.3, 0.01);
    }
    float gloss = vFinish.y, mirror = vFinish.w, facing = max(dot(normal, sun), 0.0);
    float lit = facing > 0.0 ? facing * sunlit(plain) : 0.0;
    vec3 ambient = mix(vec3(0.24, 0.22, 0.18), vec3(0.23, 0.31, 0.46), 0.5 + 0.5 * normal.y) *
        (0.85 + 0.3 * abs(normal.z));
    vec3 light = color * (ambient + SUNLIGHT * lit) * (1.0 - 0.4 * mirror) + color * vFinish.z * 1.5;

    vec3 bounce = reflect(-view, normal);
    float grazing = gloss * gloss * (0.02 + 0.7 * pow(1.0 - clamp(dot(normal, view), 0.0, 1.0), 4.0));
    vec3 around = mix(vec3(0.2, 0.22, 0.18), skyColor(bounce), smoothstep(-0.25, 0.05, bounce.y));
    float glint = pow(max(dot(normal, normalize(view + sun)), 0.0), exp2(3.0 + 6.0 * gloss)) * gloss * gloss * lit *
        1.6;
    light = mix(light, around, grazing) + around * color * mirror * 1.4 + SUNLIGHT * glint;

    light = mix(light, HAZE, 1.0 - exp(-pow(length(vAt) / sight, 1.6)));
    gl_FragColor = vec4(shown(light), min(1.0, opacity + 0.5 * grazing + glint));
}`;

export const OVERLAY_FRAGMENT = `${VARYINGS}
void main() { gl_FragColor = vec4(pow(vPaint.rgb, vec3(1.0 / 2.2)), vPaint.a); }`;
