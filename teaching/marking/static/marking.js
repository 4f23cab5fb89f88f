// One answer at a time. Everything that is set as HTML here has been through the server's sanitiser.

let state = null;
let last = null; // The last mark that was given to this question in this tab.

function show(reply) {
  const [before, answer] = [state, reply.answer];
  state = reply;
  if (reply.question.key !== before?.question.key) {
    $("wording").innerHTML = reply.question.wording;
    $("guide").innerHTML = reply.question.guide;
    last = null;
    editItem(null);
  }
  const isAnother = answer?.id !== before?.answer?.id || answer?.html !== before?.answer?.html;
  Object.assign(place, { question: reply.question.key, answer: answer?.id ?? "", version: answer?.version ?? "" });
  showProgress();
  showRubric();
  $("finished").hidden = Boolean(answer);
  $("shown").hidden = !answer;
  showMark(answer, isAnother);
  if (answer && isAnother) showAnswer(answer);
  if (answer) showNotes(answer);
}

function showProgress() {
  const group = (label, written) => make("optgroup", { label }, ...state.questions
    .filter((question) => question.written === written)
    .map(({ key, title, open }) => new Option(open ? `${title}: ${open} to mark` : title, key)));
  $("questions").replaceChildren(group("Written", true), group("Automatic scores, to look at or override", false));
  $("questions").value = place.question;
  Object.assign($("bar"), { max: state.total || 1, value: state.total - state.open });
  $("progress").textContent = `${state.total - state.open} of ${state.total} marked`;
  const onward = state.questions.find((question) => question.open);
  $("onward").textContent = onward
    ? `Press Enter for “${onward.title}”, or the arrow keys to look through these.`
    : "So has every other question. See what else waits, and then run course export.";
}

function showMark(answer, isAnother) {
  const score = answer?.score ?? answer?.automatic;
  const by = answer?.score == null ? "automatic" : `by ${answer.marker ?? "a marker in Formgrader"}`;
  const overridden = answer?.score != null && answer.automatic != null ? `, in place of the automatic ${answer.automatic}` : "";
  $("score").replaceChildren(`${score ?? "–"} of ${state.question.points}`, make("small", {}, score == null ? "Not marked yet" : by + overridden));
  $("free").score.value = answer?.score ?? "";
  if (isAnother || !isCommentUnsaved) $("comment").value = answer?.comment ?? "";
  $("keep").hidden = !(answer?.open && answer.score != null);
}

function showAnswer(answer) {
  $("answer").innerHTML = answer.html;
  $("more").replaceChildren();
  if (answer.elsewhere) $("more").append(make("h2", {}, "Their other cells and files"), make("div", { innerHTML: answer.elsewhere }));
  answer.documents.forEach((ending, number) => showDocument(ending, number, { ...place }));
  $("work").scrollTop = 0;
}

function showNotes(answer) {
  $("whose").textContent = answer.count > 1 ? `${answer.count} identical answers, marked as one` : "One answer";
  $("alone").hidden = answer.count === 1 && !place.alone;
  $("alone").ariaPressed = String(place.alone);
  const notes = answer.held.map((reason) => `Held for review: ${reason}.`);
  if (answer.open && answer.score != null) notes.push("This has changed since it was marked. Keep the mark, or give another.");
  if (answer.earlier) notes.push(`When it was marked, it read:\n${answer.earlier}`);
  if (answer.twin) notes.push(`An identical answer has ${answer.twin.score}. Press s to give this one the same.`);
  $("notes").replaceChildren(...notes.map((note) => make("p", { className: "note" }, note)));
}

async function showDocument(ending, number, where) {
  const download = make("button", {}, "Download it");
  download.onclick = () => inTurn(async () => {
    const href = URL.createObjectURL(await ask("document", { number }, where));
    make("a", { href, download: `document-${number + 1}${ending}` }).click();
  });
  const part = make("div", {}, make("h2", {}, `They attached a ${ending} file `, download));
  $("more").append(part);
  if (ending !== ".pdf") return;
  const note = part.appendChild(make("p", { className: "quiet" }, "Drawing its pages…"));
  const { pictures, pages } = await ask("pdf", { number }, where);
  note.textContent = pages ? `${pictures.length} of ${pages} pages` : "It cannot be shown here.";
  part.append(...pictures.map((src, k) => make("img", { src, alt: `Page ${k + 1}` })));
}

async function go(to) {
  await saveComment();
  if (to === "open" && state && !state.answer) place.question = ""; // The server picks the next.
  if (to !== "here") place.alone = false;
  show(await ask("go", { to }));
}

async function give(mark) {
  if (!state.answer) return;
  if (!place.marker) $("who").marker.focus();
  show(await ask("mark", mark));
  if (state.answer?.score != null) last = state.answer;
}

function giveTheSame() {
  const { items, score, free } = state.answer?.twin ?? last ?? {};
  return items ? give({ items, score: free ? score : null }) : say("You have given no mark to this question yet.");
}

// If a comment cannot be saved, it stays in its box.
let isCommentUnsaved = false;
let typing;
async function saveComment() {
  if (!isCommentUnsaved || !state.answer) return;
  const comment = $("comment").value;
  const reply = await ask("mark", { comment }).catch(async (error) => {
    if (error.isConflict) show(await ask("go"));
    throw new Error(error.message);
  });
  show(reply);
  isCommentUnsaved = $("comment").value !== comment;
}
$("comment").oninput = () => {
  isCommentUnsaved = true;
  clearTimeout(typing);
  typing = setTimeout(() => inTurn(saveComment), 1000);
};
$("comment").onchange = () => inTurn(saveComment);
addEventListener("beforeunload", (event) => isCommentUnsaved && event.preventDefault());

async function findStudent(student) {
  await saveComment();
  const reply = await ask("find", { student });
  place.alone = true;
  show(reply);
  await actions.names();
  $("work").focus();
}

const actions = {
  open: () => go("open"),
  next: () => go("next"),
  previous: () => go("previous"),
  full: giveFull,
  zero: () => give({ items: [] }),
  same: giveTheSame,
  keep: () => state.answer?.score != null && give({ score: Math.min(state.answer.score, state.question.points) }),
  undo: async () => show(await ask("undo"), (place.alone = false)),
  alone: () => go("here", (place.alone = !place.alone)),
  names: async () => state.answer && ($("whose").textContent = (await ask("reveal", { what: "names" })).names.join(", ")),
  notebook: async () => state.answer && $("more").replaceChildren(
    make("h2", {}, "The whole notebook"), make("div", { innerHTML: (await ask("reveal", { what: "notebook" })).notebook })),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = () => inTurn(action);
const KEYS = { Enter: "open", ArrowRight: "next", ArrowLeft: "previous", f: "full", s: "same", k: "keep", u: "undo", n: "names", w: "notebook" };
const FIELDS = { a: () => $("item").points, m: () => $("free").score, c: () => $("comment") };

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return $("work").focus();
  if ($("marking").hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea, select") || (event.key === "Enter" && event.target.matches("button, a"))) return;
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1]; // By its place, on any keyboard.
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (KEYS[key]) inTurn(actions[KEYS[key]]);
  else if (FIELDS[key]) FIELDS[key]().select(), FIELDS[key]().focus();
  else if (digit === "0") inTurn(actions.zero);
  else if (digit) inTurn(() => (event.shiftKey ? giveFullBut : toggle)(state.rubric[digit - 1]));
  else return;
  event.preventDefault();
});
// After a click with the mouse, Enter goes on to the next answer, and does not click again.
$("marking").addEventListener("click", (event) => event.detail && event.target.closest(".row button, .apply, #about button") && $("work").focus());

$("questions").onchange = ({ target: { value } }) => inTurn(async () => {
  await saveComment();
  Object.assign(place, { question: value, answer: "", alone: false });
  showWaiting(false);
  await go("here");
  if (!state.answer) await go("next");
  $("work").focus();
});
$("free").score.onchange = ({ target: { value } }) => inTurn(() => give({ score: value.trim() }));
onSubmit($("free"), () => $("work").focus());
onSubmit($("find"), ({ student }) => (showWaiting(false), findStudent(student)));
onSubmit($("who"), () => $("work").focus());
$("who").marker.value = place.marker;
$("who").marker.oninput = ({ target }) => (localStorage.marker = place.marker = target.value.trim());
inTurn(async () => {
  await go("here");
  if (place.marker) return;
  say("Type your name and press Enter, so that each mark records who gave it.");
  $("who").marker.focus();
});
