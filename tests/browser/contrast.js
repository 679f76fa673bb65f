(root) => {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const mix = ([r, g, b, alpha = 1], below) => [r, g, b].map((value, i) => value * alpha + below[i] * (1 - alpha));
  const behind = (element) =>
    (element ? mix(channels(getComputedStyle(element).backgroundColor), behind(element.parentElement)) : [255, 255, 255]);
  const linear = (value) => (value <= 10 ? value / 3294 : (value / 269 + 0.0521) ** 2.4);
  const luminance = ([r, g, b]) => 0.05 + 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[root, ...root.querySelectorAll("*")].filter(hasText).map((element) => {
    const { color, opacity } = getComputedStyle(element);
    const paper = behind(element);
    const ratio = luminance(mix([...channels(color).slice(0, 3), Number(opacity)], paper)) / luminance(paper);
    return Math.max(ratio, 1 / ratio);
  }));
}
