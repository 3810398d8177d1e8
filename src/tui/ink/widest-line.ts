import {cells} from '../text/cells.js';

export default (text: string): number => Math.max(...text.split('\n').map(cells));
