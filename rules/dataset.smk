rule build_dataset:
    """Read and check the questions, answers, labels and recorded verdicts."""
    input:
        stamp("fetch"),
    output:
        stamp("dataset"),
        tables("items", "given", "labels", "recorded"),
    log:
        log_of("dataset"),
    conda:
        "../envs/environment.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        fingerprint=studies.fingerprint("dataset"),
    shell:
        "judgeaudit_job dataset {wildcards.study:q} > {log:q} 2>&1"
