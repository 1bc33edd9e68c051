// Prints the installed packages that have install scripts, one a line.
"use strict";
const fs = require("node:fs");
const path = require("node:path");

/** @type {Set<string>} */
const found = new Set();

/** @param {string} directory */
function check(directory) {
  try {
    const manifest = JSON.parse(fs.readFileSync(path.join(directory, "package.json"), "utf8"));
    const scripted = ["preinstall", "install", "postinstall"].some((s) => manifest.scripts?.[s]);
    if (scripted || fs.existsSync(path.join(directory, "binding.gyp"))) found.add(manifest.name);
  } catch {
    // Not a package, such as .bin or pnpm's own directories.
  }
}

/** @param {string} directory node_modules, a scope in it, or pnpm's store */
function search(directory) {
  if (!fs.existsSync(directory)) return;
  for (const entry of fs.readdirSync(directory, { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const child = path.join(directory, entry.name);
    if (entry.name === ".pnpm" || /^@[^@]*$/.test(entry.name)) search(child);
    check(child);
    search(path.join(child, "node_modules"));
  }
}

const top = process.argv[2];
for (const kept of fs.readFileSync(path.join(__dirname, "keep"), "utf8").split("\n")) {
  if (path.basename(kept) === "node_modules") search(path.join(top, kept));
}
for (const name of found) console.log(name);
