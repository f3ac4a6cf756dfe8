import { MYSQL } from '../extremes/mysql.js';
import { startFamily } from '../mysql-family.js';

export default { name: 'MySQL', jsonType: 'json', extremes: MYSQL, start: () => startFamily('mysql') };
