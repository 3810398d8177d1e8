export {enterRoom} from '../service/rooms.js';
