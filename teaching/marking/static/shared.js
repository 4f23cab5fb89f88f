// What the other scripts share: small helpers, and the line to the server.

const $ = (id) => document.getElementById(id);
const say = (text) => ($("message").textContent = text);

// Children that are strings become text, and never markup.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const tab = String(Math.random());
const place = { tab, marker: localStorage.marker ?? "", question: "", answer: "", alone: false, version: "" };

async function ask(kind, given = {}, where = place) {
  const reply = await fetch(kind + location.search, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ place: where, ...given }),
  }).catch(() => {
    throw new Error("Not saved: the server does not answer. Is `course mark` still running?");
  });
  if (reply.ok) return kind === "document" ? reply.blob() : reply.json();
  const { error } = await reply.json().catch(() => ({ error: `Not saved. ${reply.statusText}.` }));
  throw Object.assign(new Error(error), { isConflict: reply.status === 409 });
}

// A marker types faster than replies come, so actions take turns. A failure drops those behind it,
// which were typed without knowing of it.
let line = Promise.resolve();
let failures = 0;
function inTurn(action) {
  const failuresThen = failures;
  line = line.then(async () => {
    if (failures !== failuresThen) return;
    try {
      say("");
      await action();
    } catch (error) {
      if (error.isConflict) await go("here").catch(() => {});
      failures++;
      say(error.message);
    }
  });
}

function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    inTurn(() => action(Object.fromEntries(new FormData(form))));
  };
}
