// Starts Pyodide for JupyterLite, with less to fetch and less to compile.

import { loadPyodide as load } from "./run/pyodide/pyodide.mjs";

const START_UP = `
import matplotlib.pyplot as plt  # The slowest import is made while the student reads.

plt.switch_backend("inline")
plt.uninstall_repl_displayhook()  # It would draw every figure once more, unseen.
del plt
get_ipython().Completer.use_jedi = False  # That package would add a second to every start.
`;

export async function loadPyodide(options) {
  const plainFetch = fetch;
  globalThis.fetch = (address, ...rest) =>
    String(address).endsWith(".wasm") ? fetchPacked(plainFetch, address) : plainFetch(address, ...rest);
  const indexURL = new URL("run/pyodide/", import.meta.url).href;
  const pyodide = await load({ ...options, indexURL, env: { PYTHONSTARTUP: "/start_up.py" } });
  pyodide.FS.writeFile("/start_up.py", START_UP);
  globalThis.fetch = plainFetch;
  await keepBytecode(pyodide, new URL(options.lockFileURL).search.slice(1));
  return pyodide;
}

// A plain static host would send the interpreter as it is, at nearly three times the size.
async function fetchPacked(plainFetch, address) {
  const unpacked = (await plainFetch(`${address}.packed`)).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
}

// Half of a start goes on compiling the libraries, so the browser keeps the bytecode. Python trusts
// that while the source has the same date, so the date is made from the packages' `digest`.
async function keepBytecode(pyodide, digest) {
  const { FS } = pyodide;
  FS.mkdir("/bytecode");
  FS.mount(FS.filesystems.IDBFS, {}, "/bytecode");
  await new Promise((done) => FS.syncfs(true, done));
  // From its zip, the standard library would be compiled twice, and never kept.
  const zip = pyodide.runPython("import sys; sys.path[1]");
  pyodide.unpackArchive(FS.readFile(zip), "zip", { extractDir: "/lib/standard" });
  const date = parseInt(digest.slice(0, 7), 16) * 1000;
  const setDates = (path) => {
    if (!FS.isDir(FS.stat(path).mode)) return FS.utime(path, date, date);
    for (const name of FS.readdir(path)) if (name[0] !== ".") setDates(`${path}/${name}`);
  };
  setDates("/lib");
  pyodide.runPython("sys.path[1], sys.pycache_prefix, sys.dont_write_bytecode = '/lib/standard', '/bytecode', False");
  for (const seconds of [10, 30, 120]) setTimeout(() => FS.syncfs(false, () => {}), seconds * 1000);
}
