import { readFileSync } from 'node:fs';
import { packaged } from '../workspace/packaged.ts';

export const readStyle = () => readFileSync(packaged('templates', 'view', 'style.css'), 'utf8');
