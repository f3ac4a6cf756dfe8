import { MARIADB } from '../extremes/mysql.js';
import { startFamily } from '../mysql-family.js';

export default { name: 'MariaDB', jsonType: 'json', extremes: MARIADB, start: () => startFamily('mariadb') };
