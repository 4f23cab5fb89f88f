// What else waits, each with the means to settle it.

const settled = []; // What was done in this tab, and the request that takes each back.
const NEW_DOWNLOAD = ["DRAFT", "GONE", "OUTDATED", "STATUS"];

function showWaiting(isShown) {
  $("waiting").hidden = !isShown;
  $("marking").hidden = isShown;
  $("show-waiting").ariaPressed = String(isShown);
}

async function settle(request) {
  say("Working…");
  const { cases, students, done, back } = await ask("settle", request);
  say("");
  if (done) settled.push({ done, back });
  $("students").replaceChildren(...students.map(([id, name]) => new Option(name, id)));
  $("waiting").replaceChildren(...cases.map(showCase));
  if (!cases.length) $("waiting").append(make("h2", {}, "Nothing else waits."));
  if (settled.length) $("waiting").append(make("h2", {}, "Settled just now"), ...settled.map(showSettled));
}

const settling = (label, request) => make("button", { onclick: () => inTurn(() => settle(request)) }, label);

function showSettled(entry) {
  const undo = make("button", {}, "Undo");
  undo.onclick = () => inTurn(() => (settled.splice(settled.indexOf(entry), 1), settle({ ...entry.back, quietly: true })));
  return make("p", {}, `${entry.done} `, entry.back ? undo : "");
}

function withField(label, attributes, request) {
  const input = make("input", { name: "typed", required: true, autocomplete: "off" });
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  const form = make("form", { className: "row" }, make("label", {}, `${label} `, input), make("button", {}, "Save"));
  onSubmit(form, ({ typed }) => settle(request(typed)));
  return form;
}

function showCase({ student, name, wait, reason, details, notebooks = [], questions = [], never_got = [] }) {
  const title = (key) => state.questions.find((question) => question.key === key)?.title ?? key;
  const open = (key) => inTurn(() => {
    place.question = key;
    showWaiting(false);
    return findStudent(student);
  });
  const parts = [make("h2", {}, `${name}: ${reason}`), ...details.map((detail) => make("p", {}, detail))];
  if (notebooks.length) {
    parts.push(make("p", { className: "quiet" }, "Only the cells that differ are shown."), make("div", { className: "rivals" }, ...notebooks.map((notebook) =>
      make("div", {}, settling(`Count ${notebook.name}`, { action: "choose", student, notebook: notebook.name }), make("div", { innerHTML: notebook.html })))));
  } else if (questions.length) {
    parts.push(make("p", { className: "row" }, ...questions.map((key) => make("button", { onclick: () => open(key) }, `Mark ${title(key)}`))));
  }
  for (const question of never_got) {
    const choices = { full: "Full points", zero: "Zero", omit: "Leave it out" };
    parts.push(make("p", { className: "row" }, `${title(question)}, for everyone who lacked it:`,
      ...Object.entries(choices).map(([choice, label]) => settling(label, { action: "decide", question, choice }))));
  }
  if (["UNCLAIMED", "CONTESTED"].includes(wait)) parts.push(withField("It belongs to", { list: "students" }, (owner) => ({ action: "who", student, owner })));
  if (!questions.length) parts.push(make("p", {}, make("button", { onclick: () => open(place.question) }, "Look at the work")));
  if (wait === "CONTESTED") parts.push(make("p", {}, settling("Set this one aside", { action: "who", student, owner: "nobody" })));
  if (wait === "LATE") parts.push(withField("Days late", { inputmode: "numeric", size: 3 }, (days) => ({ action: "late", student, days })));
  if (NEW_DOWNLOAD.includes(wait)) parts.push(make("p", {}, "Grade a new download with a fresh sheet, or ", settling("count it as it is", { action: "count", student })));
  if (["UNGRADED", "STALE"].includes(wait)) parts.push(make("p", {}, settling("Grade it now", { action: "grade" })));
  return make("article", {}, ...parts);
}

$("show-waiting").onclick = () => inTurn(async () => {
  const isShown = $("waiting").hidden;
  await (isShown ? settle({ action: "look" }) : go("here"));
  showWaiting(isShown);
});
