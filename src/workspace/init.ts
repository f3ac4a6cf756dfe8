import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { failure } from '../model/problem.ts';
import { writeEditorSchemas } from './editor-schemas.ts';
import { packaged } from './packaged.ts';
import { SETTINGS_FILE } from './settings.ts';
import { readText } from './text-file.ts';

/** Makes a workspace, and gives its folder. Files that are already there keep what they hold. */
export function initWorkspace(folder = '.', { demo = false } = {}): string {
  const root = resolve(folder);
  if (existsSync(join(root, SETTINGS_FILE))) {
    throw failure('alreadyExists', `${join(folder, SETTINGS_FILE)} already exists`, {
      help: 'add a source with `das source add`',
    });
  }
  const templates = packaged('templates');
  const template = (name: string) => readFileSync(join(templates, 'workspace', name), 'utf8');
  const addLines = (name: string, text: string, mode?: number) => {
    const present = readText(root, join(root, name)) ?? '';
    const missing = text.split('\n').filter((line) => line && !present.split(/\r?\n/).includes(line));
    appendFileSync(
      join(root, name),
      (/[^\n]$/.test(present) ? '\n' : '') + missing.map((line) => `${line}\n`).join(''),
      { mode },
    );
  };

  mkdirSync(join(root, 'contracts'), { recursive: true });
  addLines('.gitignore', template('gitignore'));
  if (!existsSync(join(root, '.env'))) addLines('.env', template('env'), 0o600);
  if (!existsSync(join(root, '.env.example'))) addLines('.env.example', template('env.example'));
  writeEditorSchemas({ root });
  if (demo) cpSync(join(templates, 'demo'), root, { recursive: true, force: false });
  cpSync(join(templates, 'workspace', SETTINGS_FILE), join(root, SETTINGS_FILE));
  return root;
}
