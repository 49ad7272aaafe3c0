// Bundles sdk/js into its dist folder, and the page into the folder named. tools/build-web runs it.
import { build } from "esbuild";
import { copyFileSync, cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [web] = process.argv.slice(2),
    dist = "sdk/js/dist",
    source = "sdk/js/src";
const common = { bundle: true, format: "esm", target: "es2020", logLevel: "warning" };

rmSync(web, { recursive: true, force: true });
await Promise.all([
    build({ ...common, entryPoints: [`${source}/index.ts`], outfile: `${dist}/tumble.js` }),
    build({
        ...common,
        entryPoints: [`${source}/index.ts`],
        outfile: `${dist}/tumble-node.js`,
        platform: "node",
        external: ["ws"],
        tsconfigRaw: {},
        alias: { "#platform": `./${source}/node.ts` },
    }),
    build({ ...common, entryPoints: [`${source}/three.ts`], outfile: `${dist}/tumble-three.js`, external: ["three"] }),
    build({ ...common, entryPoints: ["apps/play/main.ts"], outfile: `${web}/tumble-page.js`, minify: true }),
    build({
        ...common,
        stdin: { contents: 'export * from "three"', resolveDir: "." },
        outfile: `${web}/three.js`,
        minify: true,
    }),
]);
copyFileSync("build/wasm/sdk/js/wasm/tumble.wasm", `${dist}/tumble.wasm`);
// A game's own page can import the package from the daemon.
for (const name of ["tumble.js", "tumble-three.js", "tumble.wasm"]) cpSync(`${dist}/${name}`, `${web}/${name}`);
// Its files may have any common name, so the page's own have others, and it stays within reach as tumble.html.
for (const name of ["index.html", "tumble.html"]) cpSync("apps/play/index.html", `${web}/${name}`);
cpSync("apps/play/style.css", `${web}/tumble-page.css`);
cpSync("apps/play/icon.svg", `${web}/icon.svg`);
for (const name of readdirSync(web))
    writeFileSync(`${web}/${name}.gz`, gzipSync(readFileSync(`${web}/${name}`), { level: 9 }));
