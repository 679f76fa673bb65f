// The explorer with no kernel behind it: in a saved page, or in a notebook's stored output.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// The element has the scene, and a picture for readers that run no scripts. It may be hidden, and
// costs nothing until it is seen.
function embed(element) {
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    const scene = await unpack(element.dataset.scene);
    element.querySelector("img")?.remove();
    const height = Number(element.dataset.height) || Math.max(380, Math.round(window.innerHeight * 0.6));
    new Explorer(element, { height }).show(scene);
  });
  observer.observe(element);
}
