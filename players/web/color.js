/** Returns an sRGB color, as "#rrggbb", in linear light. @param {string} color */
export function linearColor(color) {
  return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) / 255).map((c) => c > 0.04045 ? ((c + 0.055) / 1.055) ** 2.4 : c / 12.92);
}
