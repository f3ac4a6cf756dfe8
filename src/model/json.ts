const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;

/** Parses valid JSON. A number that would change as a JavaScript number comes as its text. */
export function parseExact(json: string): unknown {
  const isBent = (token: string) => /^[-\d]/.test(token) && String(Number(token)) !== token;
  return JSON.parse(json.replace(TOKEN, (token) => (isBent(token) ? `"${token}"` : token)));
}

/** Valid JSON with no space between its tokens. */
export function compactJson(json: string): string {
  return json.match(TOKEN)?.join('') ?? '';
}

/**
 * Valid JSON less some members, with every digit. A path holds the names down to a member, and no list positions.
 * `scalar` may rewrite the JSON of any value that is no object or list.
 */
export function withoutMembers(
  json: string,
  drops: (path: readonly string[]) => boolean,
  scalar = (token: string, _path: readonly string[]) => token,
): string {
  const tokens = json.match(TOKEN) ?? [];
  let next = 0;
  const value = (path: string[]): string => {
    const open = tokens[next++] ?? '';
    if (open !== '{' && open !== '[') return scalar(open, path);
    const close = open === '{' ? '}' : ']';
    const kept = [];
    while (tokens[next] !== close) {
      if (tokens[next] === ',') next++;
      const name = open === '{' ? tokens[(next += 2) - 2] : undefined;
      const inner = name ? [...path, JSON.parse(name)] : path;
      const text = value(inner);
      if (!name) kept.push(text);
      else if (!drops(inner)) kept.push(`${name}:${text}`);
    }
    next++;
    return open + kept.join(',') + close;
  };
  return value([]);
}

/** The steps of a path such as `$.data.items`, `address.lines[0]` or `$["@odata.count"]`. A closing `[*]` is none. */
export function pathSteps(path: string): string[] {
  const steps = path.replace(/^\$(?=$|[.[])|\[\*\]$/g, '').matchAll(/"([^"]*)"|\['([^']*)'\]|[^.[\]"]+/g);
  return [...steps].map(([whole, double, single]) => double ?? single ?? whole);
}
