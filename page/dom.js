/** Builds elements. Whatever comes from a post goes in as text, never as markup. */

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets `--share`, from 0 to 1, which the style sheet turns into a width or a shade. */
export function withShare(made, share) {
  made.style.setProperty('--share', Math.min(1, Math.max(0, share)).toFixed(3));
  return made;
}
