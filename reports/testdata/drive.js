// Appended to a report by browser_test.sh: uses the page as a reader would, and leaves what it saw in <output>.
(async () => {
    const all = query => [...document.querySelectorAll(query)], one = query => document.querySelector(query);
    const settle = () => new Promise(resolve => setTimeout(resolve, 50));
    const shown = () => one("#shown").textContent;
    const seen = { title: document.title, start: shown(), rows: all(".test").length, first: one(".test .name").textContent,
                   spread: one(".test .evidence b").textContent, devices: all("#devices tr").length - 1 };
    one("#more").click();
    seen.more = all(".test").length;
    one("#verdicts button[value=held]").click();
    seen.held = shown();
    all("#matrix button").find(cell => cell.title.startsWith("sb rel-acq, global memory, across blocks, scope sys")).click();
    seen.cell = [...new Set(all(".test .name").map(name => name.textContent))];
    seen.address = location.hash;
    one("#clear").click();
    one("#search").value = "SEMAPHORE separate";
    one("#search").dispatchEvent(new Event("input"));
    seen.search = shown();
    location.hash = "#verdict=violation";
    await settle();
    await settle();
    seen.states = all(".plot tr").slice(0, -1).map(row => `${row.className}: ${row.cells[0].textContent} ${row.cells[2].textContent}`);
    seen.detail = one(".detail").textContent;
    seen.injected = all("main img, main script, header img, header script").length;
    document.body.replaceChildren(Object.assign(document.createElement("output"), { textContent: encodeURIComponent(JSON.stringify(seen)) }));
})();
