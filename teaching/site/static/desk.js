// The bar beneath JupyterLite: hand in, load, stop, and bring in new material without losing work.

const bar = Object.assign(document.createElement("aside"), { id: "desk", ariaLabel: "Your work" });
bar.innerHTML = `
  <p id="news" role="status"></p>
  <p id="wait">Loading…</p>
  <a href="../../index.html">Course</a>
  <button id="hand-in">Download to hand in</button>
  <button id="load">Load a notebook</button>
  <button id="stop">Stop an endless loop</button>
  <p>Your work is stored <b>in this browser only</b>. Download it to keep it safe, or to move it to another computer.</p>
  <input type="file" accept=".ipynb" hidden>`;
document.body.append(bar);
const $ = (selector) => bar.querySelector(selector);
new ResizeObserver(() => {
  document.body.style.setProperty("--desk", `${bar.offsetHeight}px`);
  dispatchEvent(new Event("resize"));
}).observe(bar);

while (!window.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 50));
const app = window.jupyterapp;
await app.restored;
if (innerWidth < 900) app.shell.collapseLeft(); // The notebook needs the room.
const contents = app.serviceManager.contents;
const documents = () => [...app.shell.widgets("main")].filter((widget) => widget.context);
const open = (path) => app.commands.execute("docmanager:open", { path });
const saveAll = () => Promise.all(documents().filter((d) => d.context.model.dirty).map((d) => d.context.save()));
const read = (path) => contents.get(path, { content: true }).then((file) => file.content, () => null);
const write = (path, content) => contents.save(path, { type: "notebook", format: "json", content });

const tell = (text) => ($("#news").textContent = text);
const onClick = (id, action) => ($(id).onclick = () => action().catch((error) => tell(error.message)));

// What a student can change. Running a notebook changes its outputs, which is not work to keep.
const wording = (notebook) =>
  JSON.stringify(notebook.cells.map((cell) => [cell.source].flat().join("").trim()).filter(Boolean));

async function freeName(path, label) {
  for (let n = 2; ; n++) {
    const name = path.replace(/\.ipynb$/, ` (${label} ${n}).ipynb`);
    if (!(await read(name))) return name;
  }
}

// The browser's copy of a notebook hides the published one. We remember what was published when
// we last looked, and so can tell a student's edit from an older edition.
async function bringUpToDate(path) {
  const key = `published ${location.pathname} ${path}`;
  const published = await (await fetch(`../files/${path}`, { cache: "no-cache" })).json();
  const [before, now, own] = [localStorage.getItem(key), wording(published), await read(path)];
  const shown = documents().find((widget) => widget.context.path === path);
  const theirs = wording(shown?.context.model.toJSON() ?? own);
  if (theirs === before && before !== now) {
    await write(path, published);
    await shown?.context.revert();
  } else if (theirs !== now && before !== now) {
    const name = await freeName(path, "version");
    await write(name, published);
    tell(`This notebook has been corrected. Your work is kept, and the new version is beside it, as ${name}.`);
  }
  localStorage.setItem(key, now);
}

const published = await (await fetch("../../notebooks.json", { cache: "no-cache" })).json();
const watched = new WeakSet();
async function watch(widget) {
  if (!widget?.context || watched.has(widget)) return;
  watched.add(widget);
  let timer;
  widget.context.model.contentChanged.connect(() => {
    clearTimeout(timer);
    timer = setTimeout(saveAll, 1000);
  });
  await widget.context.ready;
  if (published.includes(widget.context.path)) await bringUpToDate(widget.context.path);
  keepOnlyStills(widget.context.model);
  await widget.sessionContext?.ready;
  bar.dataset.ready = widget.context.path;
}

// A saved explorer has lost its Python, and would say "model not found" in place of its picture.
function keepOnlyStills(model) {
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  for (const cell of model.sharedModel.cells ?? []) {
    const outputs = structuredClone(cell.getOutputs?.() ?? []);
    const dead = outputs.filter((output) => output.data?.[WIDGET]);
    dead.forEach((output) => delete output.data[WIDGET]);
    if (dead.length) cell.setOutputs(outputs.filter((output) => !output.data || Object.keys(output.data).length));
  }
}

// So that a reload, or a bookmark, comes back to this notebook. JupyterLite takes it out.
function keepInAddress(path) {
  const query = `?path=${encodeURIComponent(path)}`;
  if (path && location.search !== query) history.replaceState(null, "", query);
}

// Any wait of over a second is shown, with its length.
let waitingSince = 0;
setInterval(() => {
  keepInAddress(app.shell.currentWidget?.context?.path);
  const session = app.shell.currentWidget?.sessionContext;
  const status = session?.kernelDisplayStatus;
  if (!session || session.hasNoKernel || status === "idle") waitingSince = performance.now();
  const seconds = Math.floor((performance.now() - waitingSince) / 1000);
  $("#wait").hidden = seconds < 1;
  if (seconds) $("#wait").textContent = `${status === "busy" ? "Running" : "Python is starting"}: ${seconds} s`;
}, 250);
app.shell.currentChanged.connect((_, { newValue }) => watch(newValue));
documents().forEach(watch);

onClick("#hand-in", async () => {
  const context = app.shell.currentWidget?.context;
  if (!context?.path.endsWith(".ipynb")) throw new Error("Click on the notebook that you want to hand in first.");
  await saveAll();
  const file = new Blob([JSON.stringify(context.model.toJSON(), null, 1)], { type: "application/x-ipynb+json" });
  const name = context.path.split("/").pop();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
  tell(`${name} is in your downloads. It is not handed in until you upload it.`);
});

onClick("#load", async () => $("input").click());
$("input").onchange = async () => {
  const [file] = $("input").files;
  const notebook = await file.text().then(JSON.parse).catch(() => null);
  $("input").value = "";
  if (!Array.isArray(notebook?.cells)) return tell(`${file.name} is not a notebook.`);
  // It goes beside the notebook of its name, where its data files are, and replaces nothing.
  const name = file.name.replace(/( \(.*\))*\.\w+$/, ".ipynb");
  const path = await freeName(published.find((known) => known.endsWith(`/${name}`)) ?? name, "copy");
  await write(path, notebook);
  await open(path);
  tell(`Loaded as ${path}.`);
};

// Python in a browser cannot be interrupted, so we save, and start it afresh.
onClick("#stop", async () => {
  await saveAll();
  location.reload();
});
