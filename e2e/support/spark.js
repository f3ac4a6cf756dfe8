import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, HOST, installed, startServer } from './server.js';

const LIBRARIES = join(installed('spark', 'spark-submit'), '../../lib');
const homes = readdirSync(LIBRARIES).filter((name) => /^python3\.\d\d$/.test(name));

export const SPARK_ENVIRONMENT = {
  SPARK_HOME: join(LIBRARIES, homes[0], 'site-packages/pyspark'),
  SPARK_LOCAL_IP: HOST,
  SPARK_LOCAL_HOSTNAME: HOST,
};

/** Short jobs on few rows: compiling would cost more than it saves. */
const JAVA = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
export const SMALL = [
  'spark.ui.enabled=false',
  `spark.driver.host=${HOST}`,
  `spark.driver.extraJavaOptions=${JAVA}`,
  `spark.executor.extraJavaOptions=${JAVA}`,
  // Without its native library, Hadoop starts a chmod for every file that it writes.
  'spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs=false',
  'spark.sql.shuffle.partitions=1',
  'spark.sql.adaptive.enabled=false',
  'spark.sql.codegen.wholeStage=false',
  'spark.sql.codegen.factoryMode=NO_CODEGEN',
];

/** The options of a run on a Spark inside its driver. */
export const ON_SPARK = { engine: 'spark', master: 'local[1]', sparkConf: SMALL };

/** A standalone master and its workers. Their web pages cannot be turned off, and listen on the loopback address. */
export async function startCluster(folder, workers) {
  const env = { ...process.env, ...SPARK_ENVIRONMENT, SPARK_MASTER_OPTS: '-Dspark.master.rest.enabled=false' };
  const start = async (name, ...args) => {
    const port = await freePort();
    const own = ['--host', HOST, '--port', String(port), '--webui-port', String(await freePort())];
    const program = join(SPARK_ENVIRONMENT.SPARK_HOME, 'bin/spark-class');
    return {
      port,
      ...(await startServer(program, [`org.apache.spark.deploy.${name}`, ...own, ...args], port, { env })),
    };
  };
  const servers = [await start('master.Master')];
  const master = `spark://${HOST}:${servers[0].port}`;
  const folders = Array.from({ length: workers }, (_, index) => join(folder, `worker-${index}`));
  for (const own of folders)
    servers.push(await start('worker.Worker', '--cores', '1', '--memory', '1g', '--work-dir', own, master));
  return { master, folders, stop: () => Promise.all(servers.map((server) => server.stop())) };
}

export const LONG_RUNS = process.env.DAS_TEST_SPARK === 'all';
