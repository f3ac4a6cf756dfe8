export function identifier(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** Whether a backslash escapes depends on sql_mode, and so does whether `''` is NULL. Hex reads the same in all. */
export function literal(text: string): string {
  return /^[\w .:+-]+$/.test(text) ? `'${text}'` : `_utf8mb4 x'${Buffer.from(text).toString('hex')}'`;
}
