// A module hook that hands a host the stages of faulty-stages.mjs.
export function resolve(specifier, context, next) {
  const ours = specifier.endsWith('/stages/open.js') && context.parentURL.endsWith('/host-process.js');
  return next(ours ? new URL('faulty-stages.mjs', import.meta.url).href : specifier, context);
}
