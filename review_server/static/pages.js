"use strict";

// This runs before the page's body exists and listens on the document, so that a form works as soon as it shows.
const byId = (id) => document.getElementById(id);
const allRatings = () => [...document.querySelectorAll(".rating")];

function on(type, id, handle) {
  document.addEventListener(type, (event) => {
    if (byId(id)?.contains(event.target)) handle(event);
  });
}

function showGaps() {
  byId("gaps").hidden = byId("form").elements.completion.value !== "no";
}

function answer() {
  const data = new FormData(byId("form"));
  const names = allRatings().map((rating) => rating.querySelector("input").name);
  return {
    completion: data.get("completion"),
    ratings: Object.fromEntries(names.map((name) => [name, Number(data.get(name))])),
    gap_reasons: data.get("completion") === "no" ? data.getAll("gap_reasons") : [],
    ...(data.has("job_type") ? { job_type: data.get("job_type") } : {}),
  };
}

// Names the review that the page shows, so that an old tab cannot change a newer one.
function shown() {
  const { review_id, recorded_at } = byId("answer").dataset;
  return { review_id, recorded_at };
}

// A half-filled form is kept in this tab, while the person follows links to the evidence.
function draft(action, value) {
  try {
    return sessionStorage[action](JSON.stringify(shown()), value);
  } catch {
    return null; // The browser may forbid storage.
  }
}

function showForm(isShown) {
  byId("form").hidden = !isShown;
  if (byId("saved")) byId("saved").hidden = isShown;
  showGaps();
}

// Loads a page, by default the one that is open, at one of its parts.
function load(part, address = location.href) {
  const url = new URL(address, location.href);
  url.searchParams.set("loaded", Date.now()); // A reload would stay where the old page was scrolled to.
  url.hash = part;
  location.replace(url);
}

async function send(address, body, onDone) {
  const panel = byId("answer");
  if (panel.ariaBusy === "true") return;
  panel.ariaBusy = "true";
  byId("error").textContent = "";
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const reply = await response.json();
    if (response.ok) {
      onDone(reply);
    } else if (reply.is_answered) {
      load("stale"); // Another tab was first. The page then shows the answer that stands.
    } else {
      byId("error").textContent = reply.error;
    }
  } catch {
    const next = panel.dataset.home ? "open the new address that it prints" : "then try again";
    byId("error").textContent = `Debrief did not answer. Run “debrief serve”, and ${next}.`;
  } finally {
    panel.ariaBusy = "false";
  }
}

function finish(heading, detail) {
  const done = byId("done");
  draft("removeItem");
  byId("form").hidden = true;
  done.hidden = false;
  done.querySelector("h2").textContent = heading;
  done.querySelector("p").textContent = detail;
  (done.querySelector("a") ?? done.querySelector("h2")).focus();
}

// Picks a radio button, and moves on to the next rating, or else to the submit button.
function pick(input, next) {
  input.click();
  (next?.querySelector(":checked") ?? next?.querySelector("input") ?? byId("form").querySelector("[type=submit]")).focus();
}

document.addEventListener("keydown", (event) => {
  const form = byId("form");
  const ratings = allRatings();
  if (!form || form.hidden || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
  const completion = { y: "yes", n: "no" }[event.key.toLowerCase()];
  const rating = event.target.closest(".rating") ?? ratings.find((each) => !each.querySelector(":checked"));
  if (completion) {
    pick(form.querySelector(`[name=completion][value=${completion}]`), ratings[0]);
  } else if (/^[1-5]$/.test(event.key) && rating) {
    pick(rating.querySelector(`[value="${event.key}"]`), ratings[ratings.indexOf(rating) + 1]);
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("DOMContentLoaded", () => {
  const values = new URLSearchParams((byId("form") && draft("getItem")) || "");
  if (!values.size) return;
  for (const input of byId("form").querySelectorAll("input")) {
    if (input.type === "text") input.value = values.get(input.name);
    else input.checked = values.getAll(input.name).includes(input.value);
  }
  showForm(true);
});
on("input", "form", () => {
  showGaps();
  draft("setItem", new URLSearchParams(new FormData(byId("form"))));
});
on("submit", "form", (event) => {
  event.preventDefault();
  const saved = () => finish("Review saved", "Thank you. It is saved on this computer.");
  if (byId("saved")) send(`${byId("answer").dataset.home}api/replace`, { ...shown(), ...answer() }, saved);
  else send("api/submit", answer(), saved);
});
on("click", "skip", () => send("api/submit", { skip: true }, () => finish("Skipped", "No rating was recorded.")));
on("click", "reopen", () => load("answer"));
on("click", "change-review", () => {
  showForm(true);
  byId("form").querySelector(":checked").focus();
});
on("click", "cancel", () => {
  draft("removeItem");
  byId("form").reset();
  showForm(false);
  byId("change-review").focus();
});
on("click", "withdraw", () => {
  const { home, session_id, recorded_at } = byId("answer").dataset;
  if (recorded_at && !confirm("Delete this review for good?")) return;
  const session = `${home}sessions/${encodeURIComponent(session_id)}/`;
  send(`${home}api/withdraw`, recorded_at ? shown() : { session_id }, (reply) => load("answer", reply.rating_url ?? session));
});

// The content policy lets no form be sent, so a search is a visit to its address.
on("submit", "search", (event) => {
  event.preventDefault();
  location.search = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value));
});
