// One answer at a time. Everything that is set as HTML here has been through the server's sanitiser.

let state = null;
let names = ""; // Of this answer, once they have been asked for.
let last = null; // The last mark that was given to this question in this tab.

function show(reply) {
  const [before, answer] = [state, reply.answer];
  state = reply;
  if (JSON.stringify(reply.question) !== JSON.stringify(before?.question)) {
    $("wording").innerHTML = reply.question.wording;
    $("guide").innerHTML = reply.question.guide;
    last = null;
    editItem(null);
  }
  const isAnother = answer?.id !== before?.answer?.id || answer?.html !== before?.answer?.html;
  Object.assign(place, { question: reply.question.key, alone: reply.alone, answer: answer?.id ?? "", version: answer?.version ?? "" });
  showProgress();
  showRubric();
  $("finished").hidden = Boolean(answer);
  $("shown").hidden = !answer;
  showMark(answer, isAnother);
  if (isAnother) names = "";
  if (answer && isAnother) showAnswer(answer);
  if (answer) showNotes(answer);
}

function showProgress() {
  const group = (label, written) => make("optgroup", { label }, ...state.questions
    .filter((question) => question.written === written)
    .map(({ key, title, open }) => new Option(open ? `(${open} to mark) ${title}` : title, key)));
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
  const adjusted = answer?.items.length && answer.adjustment ? `, with an adjustment of ${signed(answer.adjustment)}` : "";
  const how = score == null ? "Not marked yet" : by + overridden + adjusted;
  $("score").replaceChildren(`${score ?? "–"} of ${state.question.points}`, make("small", {}, how));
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
  const count = answer.count > 1 ? `${answer.count} identical answers, marked as one` : "One answer";
  $("whose").textContent = names ? `${count}: ${names}` : count;
  $("alone").hidden = answer.count === 1 && !place.alone;
  $("alone").ariaPressed = String(place.alone);
  const notes = answer.held.map((reason) => `Held for review: ${reason}.`);
  if (answer.held.length) notes.push("Look under “What else waits” before you mark it.");
  if (answer.change) notes.push(`${answer.change} since this was marked. Keep the mark or give another${answer.comment ? ", and check the comment" : ""}.`);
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
  show(await ask("go", { to }));
}

async function give(mark) {
  if (!state.answer) return;
  if (!place.marker) $("who").marker.focus();
  show(await ask("mark", mark));
  if (state.answer?.score != null) last = state.answer;
}

function giveTheSame() {
  const { items, score, adjustment } = state.answer?.twin ?? last ?? {};
  return items ? give({ items, score: adjustment ? score : null }) : say("You have given no mark to this question yet.");
}

// A comment that cannot be saved stays in its box or, if another has come first, in the message.
let isCommentUnsaved = false;
let typing;
async function saveComment() {
  if (!isCommentUnsaved || !state.answer) return;
  const [comment, seen] = [$("comment").value, state.answer];
  const reply = await ask("mark", { comment }).catch(async (error) => {
    if (!error.isConflict) throw error;
    const now = await ask("go");
    isCommentUnsaved = ["id", "comment", "html"].every((part) => now.answer?.[part] === seen[part]);
    show(now);
    throw new Error(`${error.message} You wrote: ${comment}`);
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
  show(await ask("find", { student }));
  $("find").reset();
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
  undo: async () => show(await ask("undo")),
  alone: async () => show(await ask("go", {}, { ...place, alone: !place.alone })),
  names: async () => {
    if (!state.answer) return;
    names = (await ask("reveal", { what: "names" })).names.join(", ");
    showNotes(state.answer);
  },
  notebook: async () => state.answer && $("more").replaceChildren(
    make("h2", {}, "The whole notebook"), make("div", { innerHTML: (await ask("reveal", { what: "notebook" })).notebook })),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = () => inTurn(action);
const KEYS = { Enter: "open", ArrowRight: "next", ArrowLeft: "previous", f: "full", s: "same", k: "keep", u: "undo", n: "names", w: "notebook" };
const FIELDS = { a: () => $("item").text, m: () => $("free").score, c: () => $("comment") };

// Typing replaces a mark, and adds to a text.
function enter(field) {
  field.focus();
  field.setSelectionRange(field.matches("input") ? 0 : field.value.length, field.value.length);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return $("work").focus();
  if ($("marking").hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, textarea, select") || (event.key === "Enter" && event.target.matches("button, a"))) return;
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1]; // By its place, on any keyboard.
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (KEYS[key]) inTurn(actions[KEYS[key]]);
  else if (FIELDS[key]) enter(FIELDS[key]());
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
