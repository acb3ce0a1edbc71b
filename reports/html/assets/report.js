// Draws the page from the data that html.c embeds. Text from the results only ever becomes text nodes.
"use strict";

const PAGE = 200, MAX_STATES = 500;
const byId = id => document.getElementById(id);
const [index, testRows] = JSON.parse(byId("index").textContent);
const devices = index.devices || [];
const tests = testRows.map(([name, look, cell, device, evidence, spread, description, hash], id) => {
    const [family, orders] = index.rows[Math.floor(cell / index.columns.length)];
    const [memory, threads, scope] = index.columns[cell % index.columns.length];
    const words = [name, description, evidence, spread, hash].join("\n").toLowerCase();
    return { id, name, look, cell, evidence, spread, description, hash, words, shape: family, orders, memory, threads,
             scope, device: String(device), verdict: index.looks[look].name };
}).sort((a, b) => a.look - b.look || a.id - b.id);

function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(child => child !== null));
    return element;
}

function paint(element, look) {
    element.style.background = look.fill;
    element.style.color = look.ink;
    return element;
}

const badge = (look, text) => paint(make("span", { className: "badge" }, `${look.mark} ${text}`), look);
const whole = number => number.toLocaleString("en");

function countLooks(some) {
    const counts = index.looks.map(() => 0);
    some.forEach(test => counts[test.look]++);
    return counts;
}

function groupBy(key) {
    const groups = new Map();
    for (const test of tests)
        (groups.get(test[key]) || groups.set(test[key], []).get(test[key])).push(test);
    return groups;
}

// One test

let detailLines;
function detailOf(test) {
    detailLines = detailLines || byId("details").textContent.split("\n");
    // A 64-bit value does not fit in a number, so it becomes a string.
    const keepDigits = token => /^-?\d{16,}$/.test(token) ? `"${token}"` : token;
    return JSON.parse(detailLines[test.id].replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, keepDigits));
}

// The rows of a test's plot, as text/state_table.c makes them for gnuplot: [label, count, kind, target].
const [VIOLATION, FORBIDDEN, SEEN, UNSEEN] = [0, 1, 2, 3];
function joinStates(test, detail) {
    const rows = new Map(), allowed = detail.allowed || [];
    const rowFor = (state, kind) => {
        const terms = Object.entries(state).map(([name, value]) => `${name}=${value}`), key = [...terms].sort().join();
        return rows.get(key) || rows.set(key, { label: terms.join(" ") || "(ended)", count: 0, kind }).get(key);
    };
    allowed.forEach(state => rowFor(state, UNSEEN));
    detail.targets?.forEach(at => allowed[at] && (rowFor(allowed[at], UNSEEN).target = true));
    detail.forbidden_targets?.forEach(state => rowFor(state, FORBIDDEN).target = true);
    for (const seen of detail.observed || []) {
        const row = rowFor(seen.state, seen.allowed ? UNSEEN : FORBIDDEN);
        row.count += Number(seen.count);
        row.target ||= seen.target;
        row.kind = (seen.allowed === false || row.kind <= FORBIDDEN ? VIOLATION : SEEN) + (row.count ? 0 : 1);
    }
    const states = [...rows.values()], rank = row => row.kind <= FORBIDDEN ? row.kind : row.target ? 2 : 3;
    const forbids = detail.target_allowed === false || /^(held|unexercised)/.test(test.verdict);
    if (forbids && !states.some(row => row.target))
        states.push({ label: detail.question || "the target", count: 0, kind: FORBIDDEN, target: true });
    return states.sort((a, b) => rank(a) - rank(b) || b.count - a.count || (a.label < b.label ? -1 : 1))
                 .map(({ label, count, kind, target }) => [label, count, kind, target]);
}

// The axis has one step more than it has decades: its first step runs from 0 to 1.
function drawPlot(states) {
    const classes = ["violation", "forbidden", "seen", "unseen"];
    const most = states.reduce((largest, [, count]) => Math.max(largest, count), 0);
    const steps = 1 + Math.max(3, Math.ceil(Math.log10(most + 1)));
    const table = make("table", { className: "plot" });
    for (const [label, count, kind, target] of states.slice(0, MAX_STATES)) {
        const mark = count ? make("div", { className: "bar" })
                           : make("span", { className: "zero" }, classes[kind] === "forbidden" ? "×" : "○");
        if (count)
            mark.style.width = `${100 * (1 + Math.log10(count)) / steps}%`;
        const track = make("td", { className: "track ruled" }, mark);
        track.style.backgroundSize = `${100 / steps}% 100%`;
        table.append(make("tr", { className: classes[kind] + (target ? " target" : "") },
                          make("td", { className: "state" }, label), track, make("td", { className: "count" }, whole(count)),
                          make("td", {}, index.kinds[kind] + (target ? " (target)" : ""))));
    }
    const axis = make("td", { className: "track" });
    for (let step = 0; step < steps; step++) {
        const decade = step - 1, unit = ["", "k", "M", "G", "T", "P", "E"][Math.floor(decade / 3)];
        const tick = make("span", { className: "tick" }, step ? 10 ** (decade % 3) + unit : "0");
        tick.style.left = `${100 * step / steps}%`;
        axis.append(tick);
    }
    const rest = states.length > MAX_STATES ? `and ${whole(states.length - MAX_STATES)} rarer states` : "";
    table.append(make("tr", {}, make("td", { className: "caption" }, rest), axis,
                      make("td", { className: "caption", colSpan: 2 }, "instances (log scale)")));
    return make("div", { className: "wide" }, table);
}

const folded = (title, text) => make("details", {}, make("summary", {}, title), make("pre", {}, text));

function drawControl(test, { control }) {
    if (!control)
        return [make("p", {}, test.verdict === "unexercised" ? "No control of this test showed the target in this run."
                                                             : "None.")];
    return [make("p", {}, make("code", {}, control.name || ""),
                 `, a ${control.kind || "weakened"} form that allows the target, had ${whole(control.sightings || 0)} sightings.`),
            control.source ? folded("Its source", control.source) : null];
}

function describeCounts(test, detail) {
    const counts = ["instances", "timeouts", "filtered", "sightings", "launches", "seconds"]
        .filter(key => typeof detail[key] === "number").map(key => `${whole(detail[key])} ${key}`);
    return [...counts, `model ${detail.model || "unknown"}`, ...detail.racy ? ["has a data race"] : [],
            ...detail.terminates === false ? ["may never end"] : [],
            ...detail.variants?.length ? [`run as ${detail.variants.join(" / ")}`] : [], `hash ${test.hash}`].join(", ");
}

function drawNotes(title, notes) {
    const where = lines => lines?.length ? `, line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}` : "";
    return notes?.length ? [make("h3", {}, title), ...notes.map(({ kind, lines, message }) =>
        make("p", {}, make("b", {}, `${kind}${where(lines)}: `), message || ""))] : [];
}

function drawDetail(test) {
    const detail = detailOf(test), heading = text => make("h3", {}, text), note = text => text ? make("p", {}, text) : null;
    const states = joinStates(test, detail);
    return make("div", { className: "detail" },
        note(test.description), note(detail.reason === test.evidence ? "" : detail.reason),
        ...drawNotes("Hazards", detail.hazards), ...drawNotes("Assumptions", detail.assumptions),
        ...drawNotes("Warnings", detail.warnings),
        heading("States"), note(detail.question && `Target: ${detail.question}`),
        states.length ? drawPlot(states) : note("No final state."),
        heading("Explanation"), note(detail.explanation || "None was recorded; try 'scopewise explain'."),
        ...[detail.hang, detail.separate, detail.undefined, detail.incomplete]
            .map(text => typeof text === "string" && ![detail.explanation, detail.reason].join().includes(text) ? note(text) : null),
        heading("Source"), make("pre", {}, detail.source || ""),
        heading("Control"), ...drawControl(test, detail),
        heading("Run"), note(describeCounts(test, detail)),
        detail.stress ? folded("Stress settings", JSON.stringify(detail.stress, null, 1)) : null);
}

function drawTest(test) {
    const where = devices.length > 1 ? `device ${test.device}: ` : "";
    const row = make("details", { className: "test", id: `test-${test.id}` }, make("summary", {},
        badge(index.looks[test.look], test.verdict), make("span", { className: "name" }, test.name),
        make("span", { className: "evidence" }, where + test.evidence, test.spread ? make("b", {}, `; ${test.spread}`) : null)));
    row.addEventListener("toggle", () => {
        if (row.open && row.children.length === 1)
            row.append(drawDetail(test));
    });
    return row;
}

// The list, whose filters are also the page's address, so that a view can be linked to

const selects = new Map();
let matching = [];

function showMore() {
    const start = byId("tests").children.length, left = matching.length - start - PAGE;
    byId("tests").append(...matching.slice(start, start + PAGE).map(drawTest));
    byId("more").hidden = left <= 0;
    byId("more").textContent = `Show more (${whole(Math.max(left, 0))} left)`;
}

function applyFilters() {
    const chosen = [...selects].filter(([, select]) => select.value).map(([key, select]) => [key, select.value]);
    const search = byId("search").value, words = search.toLowerCase().split(/\s+/);
    matching = tests.filter(test => chosen.every(([key, value]) => test[key] === value) &&
                                    words.every(word => test.words.includes(word)));
    byId("shown").textContent = `${whole(matching.length)} of ${whole(tests.length)}`;
    byId("tests").replaceChildren();
    showMore();
    if (matching.length === 1)
        byId("tests").firstChild.open = true;
    for (const button of byId("verdicts").children)
        button.setAttribute("aria-pressed", button.value === selects.get("verdict").value);
    const address = String(new URLSearchParams([...chosen, ...search ? [["search", search]] : []]));
    if (address !== location.hash.slice(1))
        try {
            history.replaceState(null, "", `#${address}`);
        } catch {
            // A CI server may show the page in a sandbox that has no history.
        }
}

function setFilters(values, scroll) {
    selects.forEach((select, key) => select.value = values[key] || "");
    byId("search").value = values.search || "";
    applyFilters();
    if (scroll)
        byId("test-section").scrollIntoView();
}

function drawFilters() {
    for (const key of ["verdict", "shape", "orders", "memory", "threads", "scope", "device"]) {
        const values = [...groupBy(key).keys()].filter(value => value);
        if (key !== "verdict")
            values.sort(new Intl.Collator("en", { numeric: true }).compare);
        const select = make("select", { hidden: values.length < 2, onchange: applyFilters, ariaLabel: key },
                            new Option(`any ${key}`, ""), ...values.map(value => new Option(value, value)));
        selects.set(key, select);
        byId("clear").before(select);
    }
    byId("search").oninput = applyFilters;
    byId("clear").onclick = () => setFilters({});
    byId("more").onclick = showMore;
}

// The overview

function drawVerdicts() {
    countLooks(tests).forEach((count, at) => {
        const look = index.looks[at];
        const onclick = () => setFilters({ verdict: look.name }, true);
        if (count)
            byId("verdicts").append(make("button", { value: look.name, onclick }, badge(look, `${whole(count)} ${look.name}`), look.meaning));
    });
}

function drawCell(some) {
    if (!some)
        return make("td", {});
    const { shape, orders, memory, threads, scope } = some[0];
    const present = countLooks(some).map((count, at) => [count, index.looks[at]]).filter(([count]) => count);
    const title = `${shape} ${orders}, ${memory} memory, ${threads}, scope ${scope}: ` +
                  present.map(([count, look]) => `${count} ${look.name}`).join(", ");
    const stripes = present.map(([count, look], at) => {
        const stripe = paint(make("span", {}, at ? "" : look.mark), look);
        stripe.style.flex = `${count} 0 ${at ? 0 : 14}px`;
        return stripe;
    });
    const onclick = () => setFilters({ shape, orders, memory, threads, scope }, true);
    return make("td", {}, make("button", { title, ariaLabel: title, onclick }, ...stripes));
}

function drawMatrix() {
    const { rows, columns } = index, cells = groupBy("cell"), table = byId("matrix");
    const same = (at, level) => at > 0 && columns[at].slice(0, level + 1).join() === columns[at - 1].slice(0, level + 1).join();
    const gap = () => make("td", { className: "gap" });
    ["memory", "threads", "scope"].forEach((axis, level) => {
        const line = make("tr", {}, make("th", { className: "axis", colSpan: 2 }, axis));
        columns.forEach((column, at) => {
            if (same(at, level)) {
                line.lastChild.colSpan += same(at, 1) ? 1 : 2;
                return;
            }
            if (at && !same(at, 1))
                line.append(gap());
            line.append(make("th", { className: `level${level}` }, column[level]));
        });
        table.append(line);
    });
    rows.forEach(([family, orders], row) => {
        const first = row === 0 || rows[row - 1][0] !== family;
        if (first && row)
            table.append(make("tr", {}, gap()));
        const line = make("tr", {}, make("th", { className: "family" }, first ? family : ""), make("th", { className: "orders" }, orders));
        columns.forEach((_, at) => line.append(...at && !same(at, 1) ? [gap()] : [], drawCell(cells.get(row * columns.length + at))));
        table.append(line);
    });
}

function drawDevices() {
    const facts = [...new Set(["name", ...devices.flatMap(Object.keys)])].slice(0, 32), ran = groupBy("device");
    const text = value => value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value);
    const line = (tag, values) => make("tr", {}, ...values.map(value => make(tag, {}, value)));
    byId("device-section").hidden = !devices.length;
    byId("devices").append(line("th", ["device", "violations", "errors", ...facts.map(fact => fact.replaceAll("_", " "))]));
    devices.forEach((device, at) => {
        const failures = countLooks(ran.get(String(at)) || []).slice(0, 2);
        byId("devices").append(line("td", [at, ...failures.map((count, look) => count ? badge(index.looks[look], count) : 0),
                                           ...facts.map(fact => text(device[fact]))]));
    });
}

const followAddress = () => setFilters(Object.fromEntries(new URLSearchParams(location.hash.slice(1))), location.hash.length > 1);

paint(byId("banner"), index.looks.findLast(look => look.name === index.outcome));
drawVerdicts();
drawMatrix();
drawDevices();
drawFilters();
followAddress();
addEventListener("hashchange", followAddress);
