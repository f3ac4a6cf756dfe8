import { failure, messageOf } from './problem.ts';

/** Loads an optional peer. `name` is the package with the major version that das was written for. */
export async function optionalDriver<Driver>(
  name: string,
  load: () => Promise<{ default: Driver }>,
  user = 'this database',
): Promise<Driver> {
  try {
    return (await load()).default;
  } catch (error) {
    const bare = name.slice(0, name.lastIndexOf('@'));
    if (!new RegExp(`^Cannot find (module|package) '${bare}'`).test(messageOf(error))) throw error;
    throw failure('unsupported', `${user} needs the package ${bare}, which is not installed`, {
      help: `run \`npm install ${name}\` where das is installed; add --global if das is`,
    });
  }
}
