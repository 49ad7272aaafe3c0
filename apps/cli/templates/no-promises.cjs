// A plugin for typescript-to-lua. An error in a promise that nobody awaits is lost there, so a failing test would pass.
const ts = require("typescript");

const messageText =
    "Tumble's scripts have no promises. Calls such as task.wait() sleep by themselves, and task.spawn() starts a thread.";

function findPromises(file, node, found) {
    if (node.kind === ts.SyntaxKind.AsyncKeyword || (ts.isIdentifier(node) && node.text === "Promise")) {
        const category = ts.DiagnosticCategory.Error;
        found.push({ file, start: node.getStart(file), length: node.getWidth(file), category, code: 1, messageText });
    }
    ts.forEachChild(node, (child) => void findPromises(file, child, found));
    return found;
}

module.exports = {
    beforeTransform: (program) =>
        program.getSourceFiles().flatMap((file) => (file.isDeclarationFile ? [] : findPromises(file, file, []))),
};
