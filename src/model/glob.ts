/** The selector for just this name: a file's name may have characters that a glob takes for its own. */
export const literalGlob = (name: string) => name.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&');
