export const IMPACTS = ['breaking', 'compatible', 'cosmetic'] as const;

export interface ContractChange {
  /** `breaking` needs a new major version, or may refuse rows that have loaded. `cosmetic` changes nothing that das does. */
  impact: (typeof IMPACTS)[number];
  text: string;
}

export interface ContractDiff {
  /** Its present file, or the last that it had. */
  file: string;
  outcome: 'added' | 'removed' | 'renamed' | 'retired' | 'changed';
  oldFile?: string;
  oldVersion?: string;
  newVersion?: string;
  /** The gravest first. */
  changes: ContractChange[];
  /** It has a breaking change, and no new major version that announces it. */
  refused: boolean;
}
