const utf16 = (text) => Buffer.from(text, 'utf16le');

/** `text` in each of the ways that editors save it, by name. */
export const savedForms = (text) => [
  ['UTF-8', text],
  ['a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16LE', utf16(`\ufeff${text}`)],
  ['UTF-16BE', utf16(`\ufeff${text}`).swap16()],
  ['UTF-16 with no BOM', utf16(text)],
];
