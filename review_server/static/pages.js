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
    ...(data.get("job_type") ? { job_type: data.get("job_type") } : {}),
  };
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
      // Another tab was first. The page, loaded again, shows the answer that stands.
      location.hash = "stale";
      location.reload();
    } else {
      byId("error").textContent = reply.error;
    }
  } catch {
    byId("error").textContent = "Debrief did not answer. Run “debrief serve”, then try again.";
  } finally {
    panel.ariaBusy = "false";
  }
}

function finish(heading, detail) {
  const done = byId("done");
  byId("form").hidden = true;
  done.hidden = false;
  done.querySelector("h2").textContent = heading;
  done.querySelector("p").textContent = detail;
  (done.querySelector("a") ?? done.querySelector("h2")).focus();
}

// Picks a radio button, and moves on to the next rating, or else to the submit button.
function pick(input, next) {
  input.checked = true;
  showGaps();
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

on("change", "form", showGaps);
on("submit", "form", (event) => {
  event.preventDefault();
  send("api/submit", answer(), () => finish("Review saved", "Thank you. It is saved on this computer."));
});
on("click", "skip", () => {
  send("api/submit", { skip: true }, () => finish("Skipped", "No rating was recorded."));
});
on("click", "withdraw", (event) => {
  const { home, review_id, session_id } = event.target.dataset;
  const session = `${home}sessions/${encodeURIComponent(session_id)}/`;
  send(`${home}api/withdraw`, review_id ? { review_id } : { session_id }, (reply) => location.assign(reply.rating_url ?? session));
});

// The content policy lets no form be sent, so a search is a visit to its address.
on("submit", "search", (event) => {
  event.preventDefault();
  location.search = new URLSearchParams(new FormData(event.target));
});
