const UNSAFE = /[\p{Cc}/\\:*?"<>|%#~]|^\.|[. ]$/gu;

/** A name as it is, but for what a path or a URL would take for something else. */
export const folderName = (name: string) =>
  name.replace(UNSAFE, (character) => `~${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
