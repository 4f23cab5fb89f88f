// The rubric: its list, and the form that adds or changes an item.

let editing = null;
const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);

function showRubric() {
  $("rubric").replaceChildren(...state.rubric.map((item, k) => {
    const apply = make("button", { className: "apply", ariaPressed: String(state.answer?.items.includes(item.id) ?? false) });
    apply.append(k < 9 ? make("kbd", {}, k + 1) : "", make("b", {}, signed(item.points)), make("span", { innerHTML: item.html }));
    apply.onclick = () => inTurn(() => toggle(item));
    const edit = make("button", { className: "edit", title: `Used ${item.uses} times`, onclick: () => editItem(item) }, `${item.uses}× edit`);
    return make("li", {}, apply, edit);
  }));
  const reach = fullItems().reduce((sum, { points }) => sum + points, 0);
  const isShort = reach && reach < state.question.points - 1e-9;
  $("short").textContent = isShort ? `These add up to ${reach}, and the question has ${state.question.points} points.` : "";
}

function toggle(item) {
  const items = state.answer?.items ?? [];
  return item && give({ items: items.includes(item.id) ? items.filter((id) => id !== item.id) : [...items, item.id] });
}

// Full marks are the first items that add up to them. Later ones are usually alternatives.
function fullItems() {
  let room = state.question.points + 1e-9;
  return state.rubric.filter(({ points }) => points > 0 && points <= room && ((room -= points), true));
}

const giveFull = () => give({ items: fullItems().map(({ id }) => id), score: state.question.points });

// Full marks without this item or, if it is a deduction, with it.
function giveFullBut(item) {
  const items = fullItems().filter((other) => other !== item);
  return item && give({ items: [...items, ...(item.points <= 0 ? [item] : [])].map(({ id }) => id) });
}

function editItem(item) {
  const form = $("item");
  editing = item;
  [form.points.value, form.text.value] = item ? [item.points, item.text] : ["", ""];
  form.querySelector("button").textContent = item ? `Change ${item.uses} marks` : "Add";
  $("remove").hidden = form.querySelector("[type=reset]").hidden = !item;
  (item ? form.text : $("work")).focus();
}

const edited = () => editing && { id: editing.id, seen: [editing.points, editing.text] };

onSubmit($("item"), async (typed) => {
  const isNew = !editing;
  const reply = await ask("item", { ...typed, ...edited() });
  state.rubric = reply.rubric;
  editItem(null);
  // The answer is not shown afresh first, so that a mark given by another meanwhile is noticed.
  if (isNew && state.answer) await toggle({ id: reply.item });
  else show(reply);
});
$("item").onreset = () => editItem(null);
$("item").text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  if ($("item").points.value) $("item").requestSubmit();
  else $("item").points.focus();
};
$("remove").onclick = () => inTurn(async () => {
  show(await ask("item", { ...edited(), remove: true }));
  editItem(null);
});
