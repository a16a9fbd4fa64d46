// All that comes from mail or a model enters the page as text, never as markup.
"use strict";

const rows = [...document.querySelectorAll("main > details")];
const filter = document.querySelector("input");
const texts = rows.map((row) => row.firstChild.textContent.toLowerCase());

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function link(url, text) {
  return Object.assign(element("a", "", text), { href: url, rel: "noreferrer" });
}

function sourceOf(point, models) {
  const past = /^past review: (https:\/\/lore\.kernel\.org\/\S+)$/.exec(point.Source);
  if (past) return link(past[1], "past review");
  const agreed = models > 1 && point.Agreement ? `; ${point.Agreement} of ${models} models` : "";
  return point.Source + agreed;
}

function pointView(point, detail) {
  const where = [
    detail.Patches.length > 1 && point.Patch ? `patch ${point.Patch}` : "",
    point.File + (point.Line ? `:${point.Line}` : ""),
  ].filter(Boolean);
  return element("li", "",
    element("b", "", point.Category), " ", element("code", "", where.join(", ")),
    element("p", "", point.Text),
    element("small", "", sourceOf(point, detail.Models)));
}

function diffView(diff) {
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const view = element("pre", "");
  for (const line of diff.split("\n")) view.append(element("span", kinds[line[0]], `${line}\n`));
  return view;
}

// Each file in patches/ calls this.
function showDetail(key, detail) {
  const bug = `https://syzkaller.appspot.com/bug?${detail.Bug.length === 40 ? "id" : "extid"}=`;
  const section = document.getElementById(key).querySelector("section");
  section.replaceChildren(
    element("p", "", link(detail.Thread, "Thread"), " · ",
      link(bug + encodeURIComponent(detail.Bug), "Bug"), " · ", link(`#${key}`, "This entry")),
    detail.Points.length
      ? element("ol", "", ...detail.Points.map((point) => pointView(point, detail)))
      : element("p", "", "No points."));
  for (const note of detail.Notes ?? []) section.append(element("p", "note", `Note: ${note}`));
  for (const patch of detail.Patches) {
    section.append(element("h2", "", patch.Subject), element("pre", "", patch.Message),
      diffView(patch.Diff));
  }
  if (detail.CrashReport) {
    section.append(element("h2", "", "Crash report"), element("pre", "", detail.CrashReport));
  }
}

function load(row) {
  if (!row.open || row.querySelector("section:not(.failed)")) return;
  const section = element("section", "", "Loading…");
  const script = Object.assign(element("script", ""), { src: `patches/${row.id}.js` });
  script.onerror = () => {
    section.className = "failed";
    section.textContent = "The detail did not load. Reload the page: the patch may have a v2 by now.";
  };
  row.querySelector("section")?.remove();
  row.append(section);
  document.head.append(script);
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
  document.querySelector("output").value = rows.filter((row) => !row.hidden).length;
}

function openNamed() {
  const named = rows.find((row) => `#${row.id}` === location.hash);
  if (named) named.open = true;
}

for (const row of rows) row.addEventListener("toggle", () => load(row));
filter.addEventListener("input", applyFilter);
addEventListener("hashchange", openNamed);
openNamed();
