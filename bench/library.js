// Ingests the workspace in the current folder through the library, and prints the report.
import { ingest, openWorkspace } from '../dist/index.js';

const report = await ingest(openWorkspace('.'));
console.log(JSON.stringify(report));
process.exitCode = report.problems.length;
