"""What rows show without any label: views, neighbors, graphs, clusters and kernels."""
