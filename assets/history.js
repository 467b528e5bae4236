// Streamlit adds a history entry for some changes to the link and overwrites it for others, so Back would
// show views that nobody chose. This keeps one entry for each thing that the analyst does.
if (!window.cartlensHistory) {
  window.cartlensHistory = true;
  const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
  let next = replace;
  for (const action of ["pointerdown", "keydown"]) addEventListener(action, () => (next = push), true);
  addEventListener("popstate", () => (next = replace), true);
  history.pushState = history.replaceState = (state, title, url) => {
    if (new URL(url ?? location.href, location.href).href !== location.href) {
      next(state, title, url);
      next = replace;
    }
  };
}
