/** Values that the warehouse prints as they were written: without quotes, and with them. */
export const bare = (...texts) => texts.map((text) => [text, text]);
export const quoted = (...texts) => texts.map((text) => [`'${text.replaceAll("'", "''")}'`, text]);

export const AWKWARD_TEXTS = ['', ' both ends ', '\ufeff"quoted", \\N\r\n\t', 'NULL', "l'été 😀 日本語"];
export const DOUBLES = [
  ['1.7976931348623157e308', '1.7976931348623157e308'],
  ['-2.2250738585072014e-308', '-2.2250738585072014e-308'],
  ['0.1e0 + 0.2e0', '0.30000000000000004'],
  ['2.4178516392292583e24', '2.4178516392292583e24'],
];
export const EXACT_JSON = '{"n": 9007199254740993, "s": "é\\"\\n"}';
