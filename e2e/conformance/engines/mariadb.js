import { MARIADB } from '../extremes/mysql.js';
import { startFamily } from '../mysql-family.js';

export default { name: 'MariaDB', extremes: MARIADB, start: () => startFamily('mariadb') };
