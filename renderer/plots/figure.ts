export * from '../../common/plots/figure.js';
