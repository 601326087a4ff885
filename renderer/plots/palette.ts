export * from '../../common/plots/palette.js';
