rule compute_metrics:
    """Compute every cell, its interval, and the differences between judges."""
    input:
        stamp("combine"),
        tables("items", "answers", "labels", "trials", "verdicts"),
    output:
        stamp("metrics"),
        tables("metrics", "differences", "examples", "biases", "reliability"),
    log:
        log_of("metrics"),
    conda:
        "../envs/environment.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        fingerprint=studies.fingerprint("metrics"),
    shell:
        "judgeaudit_job metrics {wildcards.study:q} > {log:q} 2>&1"
