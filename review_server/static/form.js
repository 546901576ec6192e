"use strict";

const form = document.getElementById("form");
const ratings = [...form.querySelectorAll(".rating")];
const byId = (id) => document.getElementById(id);

function showGaps() {
  byId("gaps").hidden = form.elements.completion.value !== "no";
}

function answer() {
  const data = new FormData(form);
  const names = ratings.map((rating) => rating.querySelector("input").name);
  return {
    completion: data.get("completion"),
    ratings: Object.fromEntries(names.map((name) => [name, Number(data.get(name))])),
    gap_reasons: data.get("completion") === "no" ? data.getAll("gap_reasons") : [],
    ...(data.get("job_type") ? { job_type: data.get("job_type") } : {}),
  };
}

async function send(body, heading, detail) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  byId("error").textContent = "";
  try {
    const response = await fetch("api/submit", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (response.ok) finish(heading, detail);
    else byId("error").textContent = (await response.json()).error;
  } catch {
    byId("error").textContent = "Debrief did not answer. Run “debrief serve”, then try again.";
  } finally {
    form.ariaBusy = "false";
  }
}

function finish(heading, detail) {
  const done = byId("done");
  form.hidden = true;
  done.hidden = false;
  done.querySelector("h2").textContent = heading;
  done.querySelector("p").textContent = detail;
  (done.querySelector("a") ?? done.querySelector("h2")).focus();
}

// Picks a radio button, and moves on to the next rating, or else to the submit button.
function pick(input, next) {
  input.checked = true;
  showGaps();
  (next?.querySelector(":checked") ?? next?.querySelector("input") ?? form.querySelector("[type=submit]")).focus();
}

document.addEventListener("keydown", (event) => {
  if (form.hidden || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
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

form.addEventListener("change", showGaps);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(answer(), "Review saved", "Thank you. It is saved on this computer.");
});
byId("skip").addEventListener("click", () => send({ skip: true }, "Skipped", "No rating was recorded."));
