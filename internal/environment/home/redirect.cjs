// Makes Node read a copy in place of each file that SUB_AGY_COPIES names.
"use strict";
const fs = require("node:fs");

/** @type {Map<unknown, string>} */
const copies = new Map(Object.entries(JSON.parse(process.env.SUB_AGY_COPIES ?? "{}")));

/**
 * @param {any} owner
 * @param {string} name
 */
function redirect(owner, name) {
	const read = owner[name];
	owner[name] = (/** @type {unknown} */ file, /** @type {unknown[]} */ ...rest) =>
		read.call(owner, copies.get(file) ?? file, ...rest);
}

redirect(fs, "readFile");
redirect(fs, "readFileSync");
redirect(fs.promises, "readFile");
